import { range } from "d3-array";
import { describe, expect, test } from "vitest";
import type { Point, RailTask, RailVerdict } from "../../generated/rail";
import { outlines, projection } from "../plane/geo";
import { distance, nth, pairs, yaw } from "../plane/math";
import { Path } from "../plane/path";
import { type Body, cases, everyPair, isLegal, overlap, PATIENT, sampleMap } from "../testing";
import { course } from "./course";
import { Layout, TRAIN } from "./layout";
import { isLeaving, spotOn, type TrainPlace, traffic, trainsAt } from "./placement";
import { stretches } from "./track";

const { packed, tiny } = cases<RailTask, RailVerdict>("rail");

const plans = [...packed, ...tiny].flatMap(({ task, verdicts }) => {
  const layout = new Layout(task, course(task.network.points));
  return verdicts.map((verdict, index) => {
    const moving = traffic(task, verdict);
    const last = Math.max(task.start, ...verdict.journeys.flatMap(({ arr }) => arr));
    const at = (time: number) => trainsAt(layout, moving, time);
    const times = (step: number) => range(task.start, last + 2, step);
    return { name: `${task.task_id} plan ${index}`, task, verdict, layout, moving, at, times };
  });
});
type Plan = (typeof plans)[number];

const legal = plans.filter(({ verdict }) => isLegal(verdict));
const real = ({ task }: Plan) => packed.some((each) => each.task === task);
const pointOf = (place?: TrainPlace) => (place && "point" in place.at ? place.at.point : undefined);
const sectionOf = (place?: TrainPlace) => (place && "section" in place.at ? place.at.section : undefined);

function body(layout: Layout, place: TrainPlace): Body {
  const turn = yaw(spotOn(layout, place, -TRAIN.length / 2), spotOn(layout, place, TRAIN.length / 2));
  return { ...spotOn(layout, place), yaw: turn, ...TRAIN };
}

function collisions({ name, layout, at, times }: Plan, step: number): string[] {
  return times(step).flatMap((time) =>
    everyPair(at(time))
      .filter(
        ([a, b]) => Math.abs(a.along - b.along) < TRAIN.length && overlap(body(layout, a), body(layout, b)),
      )
      .map(([a, b]) => `${name}: ${a.train} and ${b.train} at ${time}`),
  );
}

describe("trains", PATIENT, () => {
  test("the plans include legal ones and every broken rule", () => {
    expect(legal.length).toBeGreaterThan(50);
    expect(new Set(plans.flatMap(({ verdict }) => verdict.violations.map(({ rule }) => rule))).size).toBe(6);
  });

  test("each is at its simulated point or in its simulated section, in every minute of every plan", () => {
    const wrong = plans.flatMap(({ name, task, verdict, layout, at }) =>
      verdict.journeys.flatMap(({ unit, train, points, arr, dep }, run) =>
        range(Math.max(task.start, arr[0] ?? 0), (arr.at(-1) ?? 0) + 1).flatMap((minute) => {
          const place = at(minute).find((each) => each.unit === unit);
          const index = arr.findLastIndex((arrival) => arrival <= minute);
          const [here, next] = [nth(points, index), points[index + 1] ?? Number.NaN];
          const off = (place?.along ?? Number.NaN) - layout.mark(here);
          // A set that runs from where it is not is in two places at once, and one of them is shown.
          const jumps = verdict.violations.some(({ rule }) => rule === "continuity");
          if (jumps && (minute === arr[0] || minute === arr.at(-1))) return [];
          const underWay = index === 0 && nth(task.runs, run).fixed_from !== null;
          const right =
            minute <= nth(dep, index) && !underWay
              ? pointOf(place) === here && (off === 0 || !isLegal(verdict))
              : sectionOf(place) === Math.min(here, next) &&
                place?.train === train &&
                place.heading === next - here;
          return right ? [] : [`${name}: ${train} at ${minute}`];
        }),
      ),
    );
    expect(wrong).toEqual([]);
  });

  test("a set stands where its stay says", () => {
    const wrong = plans.flatMap(({ name, verdict, at }) =>
      verdict.stays
        .filter(({ first, last }) => last !== first)
        .filter(({ unit, point, first, last }) =>
          [first + 0.5, (last ?? 10_000) - 0.5].some(
            (time) => pointOf(at(time).find((each) => each.unit === unit)) !== point,
          ),
        )
        .map(({ unit, first }) => `${name}: ${unit} from ${first}`),
    );
    expect(wrong).toEqual([]);
  });

  test("in a legal plan no two share a track at a point, or meet on single track, or use a track that is out", () => {
    const wrong = legal.flatMap(({ name, task, moving, at, times }) =>
      times(0.5).flatMap((time) => {
        const places = at(time);
        const out = moving.outages
          .map(({ visit }) => visit)
          .filter(({ first, last }) => first <= time && time <= last);
        const standing = places.flatMap(({ at }) => ("point" in at ? [at] : []));
        const taken = [...out, ...standing];
        const shared = standing.some((a) =>
          taken.some((b) => a !== b && a.point === b.point && a.track === b.track),
        );
        const headOn = everyPair(places).some(
          ([a, b]) =>
            a.heading !== b.heading &&
            sectionOf(a) === sectionOf(b) &&
            task.network.sections[sectionOf(a) ?? -1]?.single,
        );
        return shared || headOn ? [`${name} at ${time}`] : [];
      }),
    );
    expect(wrong).toEqual([]);
  });

  test("in a legal plan on the real line no two bodies ever touch", () => {
    expect(legal.filter(real).flatMap((plan) => collisions(plan, 0.125))).toEqual([]);
  });

  test("trains that meet on single track are shown to collide", () => {
    const meeting = plans.filter(
      (plan) => real(plan) && plan.verdict.violations.some(({ rule }) => rule === "single_track"),
    );
    expect(meeting.some((plan) => collisions(plan, 0.25).length > 0)).toBe(true);
  });

  test("in a legal plan each runs on drawn track, keeps right, and never jumps or rolls back", () => {
    const wrong = legal.slice(0, 40).flatMap(({ name, layout, moving, at, times }) => {
      const tracks = stretches(layout, moving.tracks);
      return times(0.37).flatMap((time) => {
        const soon = at(time + 0.001);
        return at(time).flatMap((place, index) => {
          const { along, heading, at: where } = place;
          const offset = "point" in where ? where.offset : layout.offset(where, along);
          const railed = tracks.some(
            (track) =>
              track.from <= along && along <= track.to && Math.abs(track.offset(along) - offset) < 0.01,
          );
          const step = distance(spotOn(layout, place), spotOn(layout, nth(soon, index)));
          const forward =
            "point" in where ||
            (where.lane * heading >= 0 && (nth(soon, index).along - along) * heading >= 0);
          return railed && forward && step < 2 ? [] : [`${name}: ${place.train} at ${time}`];
        });
      });
    });
    expect(wrong).toEqual([]);
  });

  test("a train caught in a closure stands still until it can finish its section", () => {
    const { task, verdict, layout } = nth(plans, 0);
    const run = { ...nth(task.runs, 0), stuck: true, fixed_to: 1, fixed_from: task.start - 2, seg: [5] };
    const times = [task.start - 2, task.start + 60];
    const journey = { ...nth(verdict.journeys, 0), points: [0, 1], arr: times, dep: times };
    const moving = traffic({ ...task, runs: [run] }, { ...verdict, journeys: [journey], stays: [] });
    const along = (minutes: number) => nth(trainsAt(layout, moving, task.start + minutes), 0).along;
    expect(along(0)).toBeGreaterThan(0);
    expect(along(57)).toBe(along(0));
    expect(along(58)).toBeGreaterThan(along(57));
    expect(along(60)).toBe(layout.mark(1));
  });

  test("a train that enters a section as the task starts is already clear of the point behind it", () => {
    const { task, verdict, layout } = nth(plans, 0);
    const run = { ...nth(task.runs, 0), stuck: false, fixed_to: 1, fixed_from: task.start };
    const times = [task.start, task.start + 4];
    const journey = { ...nth(verdict.journeys, 0), points: [0, 1], arr: times, dep: times };
    const moving = traffic({ ...task, runs: [run] }, { ...verdict, journeys: [journey], stays: [] });
    const place = nth(trainsAt(layout, moving, task.start), 0);
    expect(sectionOf(place)).toBe(0);
    expect(place.along).toBeGreaterThan(layout.reach(0, 0));
  });

  test("a signal clears for a departure and for nothing else", () => {
    const { verdict, moving, task } = nth(plans, 0);
    const entries = verdict.journeys.flatMap(({ points, dep }) =>
      points[0] === 0 && points[1] === 1 ? dep.slice(0, 1) : [],
    );
    const minutes = range(task.start + 2, task.end);
    expect(entries).not.toEqual([]);
    expect(minutes.filter((minute) => isLeaving(moving, 0, 1, minute))).toEqual(
      minutes.filter((minute) => entries.some((entry) => Math.abs(entry - minute) <= 1)),
    );
  });
});

describe("the course", PATIENT, () => {
  const { task } = nth(packed, 0);
  const bare = task.network.points.map((point) => ({ ...point, lon: null, lat: null }));

  test("follows a map's track, drawn either way, with each station at its kilometre", (context) => {
    const map = sampleMap("rail/leeuwarden-groningen.geojson", context);
    const stations = outlines(map).points.map(({ properties }) => properties ?? {});
    for (const points of [bare, bare.toReversed()]) {
      const { source, marks, path } = course(points, map);
      expect(source).toBe("map");
      expect(Math.abs(path.length - 54_303)).toBeLessThan(300);
      for (const { code, km } of stations) {
        const mark = nth(
          marks,
          points.findIndex((point) => point.code === code),
        );
        expect(Math.abs(mark - 1000 * (points === bare ? km : 54.303 - km))).toBeLessThan(300);
      }
    }
  });

  test("runs through the points' own positions, with those that have none between them", () => {
    const points = bare.map((point, index) =>
      index % 2 ? point : { ...point, lon: 5 + index / 20, lat: 53 + (index % 4) / 90 },
    );
    const { source, marks, path } = course(points);
    const project = projection([5, 53]);
    expect(source).toBe("positions");
    expect(pairs(marks).every(([a, b]) => a < b)).toBe(true);
    for (const [index, { lon, lat }] of points.entries())
      if (lon !== null) expect(distance(path.at(nth(marks, index)), project([lon, lat]))).toBeLessThan(1);
  });

  test("ignores a map of somewhere else", (context) => {
    const map = sampleMap("port/barcelona-port.geojson", context);
    const placed = bare.map((point, index) => ({ ...point, lon: 5 + index / 20, lat: 53 }));
    expect([course(bare, map).source, course(placed, map).source]).toEqual(["kilometres", "positions"]);
  });

  test.each<[string, (point: Point, index: number) => Partial<Point>]>([
    ["no kilometres", () => ({ km: 0 })],
    ["falling kilometres", ({ km }) => ({ km: 300 - km })],
    ["a very long last section", ({ km }, index) => ({ km: index === bare.length - 1 ? 900 : km / 100 })],
    ["every point at one position", () => ({ lon: 5, lat: 53 })],
    ["a ring", (_, index) => ({ lon: 5 + Math.cos(index * 0.6) / 9, lat: 53 + Math.sin(index * 0.6) / 15 })],
  ])("leaves room for every station on a line with %s", (_, change) => {
    const points = bare.map((point, index) => ({ ...point, ...change(point, index) }));
    const layout = new Layout({ ...task, network: { ...task.network, points } }, course(points));
    for (const [section, [a, b]] of pairs(layout.marks).entries()) {
      const room = layout.reach(section, section) + layout.reach(section + 1, section);
      expect(new Path(range(a, b + 1).map((along) => layout.path.at(along))).length).toBeGreaterThan(
        room - 2,
      );
    }
  });
});
