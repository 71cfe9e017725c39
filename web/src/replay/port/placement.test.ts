import { range, sum } from "d3-array";
import type { GeoJSON } from "geojson";
import { describe, expect, test } from "vitest";
import type { PortTask, PortVerdict } from "../../generated/port";
import { distance, nth, pairs } from "../plane/math";
import { Path } from "../plane/path";
import { type Case, cases, everyPair, isLegal, overlap, PATIENT, sampleMap } from "../testing";
import { stormAt } from "./conditions";
import { CRANE_WIDTH, cranesAt, roster } from "./gantries";
import { harbour } from "./harbour";
import { type ShipPlace, sailingTime, shipsAt, voyages } from "./placement";

const { packed, tiny } = cases<PortTask, PortVerdict>("port");

function plansOf({ task, verdicts }: Case<PortTask, PortVerdict>, map?: GeoJSON) {
  const port = harbour(task, map);
  return verdicts.map((verdict, index) => {
    const all = voyages(task, verdict, port);
    const hours = range(0, Math.max(0, ...verdict.stays.map(({ departure }) => departure)) + 3);
    const moving = all.flatMap(({ arrival, berth }) =>
      berth ? [arrival - 1, berth.from - 2, berth.from - 1, berth.castOff] : [],
    );
    const busy = [...new Set(moving)];
    const moments = (step: number) => busy.flatMap((hour) => range(hour, hour + 1, step));
    const at = (time: number) => shipsAt(port, all, time);
    return { name: `${task.task_id} plan ${index}`, task, verdict, port, all, hours, moments, at };
  });
}
type Plan = ReturnType<typeof plansOf>[number];

const plans = [...packed, ...tiny.slice(0, 15)].flatMap((each) => plansOf(each));
const legal = plans.filter(({ verdict }) => isLegal(verdict));

const body = ({ x, z, yaw, voyage }: ShipPlace) => ({ x, z, yaw, length: voyage.length, width: voyage.beam });

function collisions({ name, at, moments }: Plan): string[] {
  return moments(0.05).flatMap((time) =>
    everyPair(at(time))
      .filter(([a, b]) => distance(a, b) < 450 && overlap(body(a), body(b)))
      .map(([a, b]) => `${name}: ${a.voyage.id} ${a.state} and ${b.voyage.id} ${b.state} at ${time}`),
  );
}

function misplaced({ name, task, verdict, port, hours, at }: Plan): string[] {
  return hours.flatMap((hour) => {
    const places = at(hour);
    return task.ships.flatMap(({ id, arrival }) => {
      const stay = verdict.stays.find(({ ship }) => ship === id);
      const place = places.find(({ voyage }) => voyage.id === String(id));
      const gap = place ? place.z - place.voyage.beam / 2 : Infinity;
      const atQuay = place !== undefined && Math.abs(place.x) < port.length && Math.abs(gap) < 5;
      let right: boolean;
      if (!stay || hour < stay.berth_hour) right = !atQuay && (hour < arrival || place?.presence === 1);
      else if (hour >= stay.departure) right = hour === stay.departure || !atQuay;
      else {
        const [from, to] = [stay.section, stay.last_section + 1].map(
          (section) => (section - task.first_section) * task.section_m - port.length / 2,
        );
        const half = (place?.voyage.length ?? 0) / 2;
        right =
          place !== undefined &&
          place.state === "alongside" &&
          Math.abs(gap) < 5 &&
          (from ?? 0) < place.x - half &&
          place.x + half < (to ?? 0);
      }
      return right ? [] : [`${name}: ship ${id} at ${hour}`];
    });
  });
}

describe("ships", PATIENT, () => {
  test("the plans include illegal ones, and legal ones in which a ship takes a berth in the hour that it is left", () => {
    const handOver = ({ all }: Plan) => all.some(({ berth }) => berth && berth.castOff < berth.departure);
    expect(legal.filter(handOver).length).toBeGreaterThan(20);
    expect(plans.length - legal.length).toBeGreaterThan(20);
  });

  test("each is on its sections in the hours that it holds them, and in sight off the quay while it waits", () => {
    expect(plans.flatMap(misplaced)).toEqual([]);
  });

  test("in a legal plan no two hulls overlap, at the quay or on the way", () => {
    expect(legal.flatMap(collisions)).toEqual([]);
  });

  test("ships that share sections are shown to overlap", () => {
    const { task, verdict, port } = nth(plans, 0);
    const stays = verdict.stays.slice(0, 2).map((stay) => ({ ...nth(verdict.stays, 0), ship: stay.ship }));
    const places = shipsAt(port, voyages(task, { ...verdict, stays }, port), nth(stays, 0).berth_hour);
    expect(everyPair(places).filter(([a, b]) => overlap(body(a), body(b)))).toHaveLength(1);
  });

  test("none leaves while wind holds it, though another takes its berth as the wind drops", () => {
    const leavers = (timeOf: (plan: Plan, time: number) => number) =>
      legal.flatMap((plan) =>
        plan.task.rules.no_moves.flatMap(({ end, min_length }) =>
          plan.at(timeOf(plan, end - 0.5)).filter(({ state, voyage: { id, berth } }) => {
            const length = plan.task.ships.find((ship) => String(ship.id) === id)?.length_m ?? -1;
            return state === "outbound" && berth?.departure === end && length >= min_length;
          }),
        ),
      ).length;
    expect(leavers((_, time) => time)).toBeGreaterThan(0);
    expect(leavers(({ task, all }, time) => sailingTime(task, all, time))).toBe(0);
  });

  test("none jumps", () => {
    const { at, port } = nth(plans, 0);
    const steps = pairs(range(0, 72, 0.01).map(at)).flatMap(([before, after]) =>
      after.flatMap((b) => before.flatMap((a) => (a.voyage === b.voyage ? [distance(a, b)] : []))),
    );
    expect(steps.length).toBeGreaterThan(1000);
    expect(steps.filter((step) => step > 0.04 * port.length)).toEqual([]);
  });

  test("each is drawn at its own length, unless that is more than its sections", () => {
    for (const { task, all } of plans.slice(0, 10))
      for (const [index, { length_m, sections }] of task.ships.entries())
        expect(nth(all, index).length).toBe(Math.min(length_m, sections * task.section_m - 8));
  });
});

describe("cranes", PATIENT, () => {
  test("in a legal plan each ship has its own over it, the outages are shown, and none runs into another", () => {
    const wrong = legal
      .filter(({ task }) => packed.some((each) => each.task === task))
      .flatMap(({ name, task, verdict, port, all, hours }) => {
        const shifts = roster(task, verdict, port, all);
        return hours.flatMap((hour) => {
          const cranes = cranesAt(shifts, hour);
          const served = verdict.stays.every(
            ({ ship, berth_hour, finish, section, last_section, cranes: count }) => {
              const own = cranes.filter((crane) => crane.ship?.id === String(ship));
              const over = own.every(
                ({ x, lowered }) =>
                  lowered === 1 && port.edge(section) < x && x < port.edge(last_section + 1),
              );
              return over && own.length === (berth_hour <= hour && hour < finish ? count : 0);
            },
          );
          const outages = task.rules.crane_outages.filter(({ start, end }) => start <= hour && hour < end);
          const out = cranes.filter((crane) => crane.out).length === sum(outages, (outage) => outage.cranes);
          const apart = pairs(cranes).every(([a, b]) => b.x - a.x > CRANE_WIDTH - 0.01);
          return served && out && apart ? [] : [`${name} at ${hour}: ${served} ${out} ${apart}`];
        });
      });
    expect(wrong).toEqual([]);
  });

  test("no plan is shown with more than the pool", () => {
    for (const { task, verdict, port, all } of plans.filter(({ verdict }) => !isLegal(verdict)))
      expect(
        roster(task, verdict, port, all).every(
          ({ cranes }) =>
            cranes.length === task.rules.crane_pool && cranes.every(({ x }) => Number.isFinite(x)),
        ),
      ).toBe(true);
  });
});

test("a gale blows in its hours only, and hardest when it stops every ship", () => {
  const { task } = nth(packed, 0);
  const no_moves = [
    { start: 10, end: 20, min_length: 300 },
    { start: 12, end: 15, min_length: 0 },
  ];
  const storms = [9, 10, 12, 15, 19, 20].map((hour) =>
    stormAt({ ...task, rules: { ...task.rules, no_moves } }, hour),
  );
  expect(storms).toEqual([0, 0.55, 1, 0.55, 0.55, 0]);
});

describe("a map", PATIENT, () => {
  test.for(["36A", "24B"])("gives %s its real shore, and ships keep to the water", (quay, context) => {
    const map = sampleMap("port/barcelona-port.geojson", context);
    const { task, verdicts } = nth(
      packed.filter(({ task }) => task.quay === quay),
      0,
    );
    const mapped = plansOf({ task, verdicts: verdicts.slice(0, 1) }, map);
    expect(nth(mapped, 0).port.mapped).toBe(true);
    expect(mapped.flatMap(misplaced)).toEqual([]);
    expect(mapped.filter(({ verdict }) => isLegal(verdict)).flatMap(collisions)).toEqual([]);
    const aground = mapped.flatMap(({ name, port, at, moments }) =>
      moments(0.2).flatMap((time) =>
        at(time)
          .filter((place) => place.z > 60 || Math.abs(place.x) > port.length / 2)
          .filter((place) => port.coast.offshore(place) <= 0)
          .map(({ voyage, state }) => `${name}: ${voyage.id} ${state} at ${time}`),
      ),
    );
    expect(aground).toEqual([]);
    // Against the outline itself, as a breakwater may be thinner than the grid that finds the way.
    const { coast, fairway, roads } = nth(mapped, 0).port;
    const edges = coast.land.flat().map((ring) => new Path(ring));
    const clearances = range(0, roads + 3000, 40).flatMap((along) =>
      edges.map((edge) => edge.nearest(fairway.at(along)).away),
    );
    expect(Math.min(...clearances)).toBeGreaterThan(40);
  });

  test("that names no quay is placed by the task's site, and one of somewhere else is ignored", (context) => {
    const map = sampleMap("port/barcelona-port.geojson", context);
    const task = { ...nth(packed, 0).task, quay: "another" };
    const site = { lon: 2.14946, lat: 41.309718, bearing: 37, length_m: null };
    expect(harbour({ ...task, site }, map).mapped).toBe(true);
    expect(harbour({ ...task, site: null }, map).mapped).toBe(false);
    expect(harbour({ ...task, site: { ...site, lon: 4.4, lat: 51.9 } }, map).mapped).toBe(false);
    expect(harbour({ ...task, site }, sampleMap("rail/leeuwarden-groningen.geojson", context)).mapped).toBe(
      false,
    );
  });
});
