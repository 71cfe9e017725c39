import type { GeoJSON } from "geojson";
import { Group, Vector3 } from "three";
import type { RailTask, RailVerdict, RailViolation } from "../../generated/rail";
import { nth, range, type Spot, yaw } from "../plane/math";
import { discard, type Materials } from "../stage/materials";
import { Props } from "../stage/props";
import {
  inForce,
  type Label,
  type Mark,
  type Moment,
  type Note,
  type Scene,
  type View,
} from "../stage/scene";
import { course } from "./course";
import { Landscape } from "./landscape";
import { Layout } from "./layout";
import { closureMark, closureNote, violationMark } from "./marks";
import { isLeaving, spotOn, type Traffic, type TrainPlace, traffic, trainsAt } from "./placement";
import { Railway } from "./railway";
import { platformOffsets } from "./station";
import { Train } from "./train";

/** The chart's series colours, as they are by day. */
const LIVERIES = [0x2563eb, 0x0d9488, 0x8b46e0, 0xb7791f, 0x0b8fc4, 0x5a8f1c, 0xb845a8, 0x475a78];

const raised = ({ x, z }: Spot, y: number) => new Vector3(x, y, z);

export class RailScene implements Scene<RailVerdict> {
  readonly root = new Group();
  readonly visibility = 6000;
  readonly start;
  readonly views: View[];
  readonly subjects;
  private readonly layout: Layout;
  private readonly trains = new Props<string, Train>();
  private readonly marks = new Props<object | string, Mark>();
  private railway?: Railway;
  private moving: Traffic = { calls: new Map(), tracks: [], outages: [] };
  private violations: RailViolation[] = [];
  private places: TrainPlace[] = [];

  constructor(
    private readonly materials: Materials,
    private readonly task: RailTask,
    map?: GeoJSON | null,
  ) {
    this.layout = new Layout(task, course(task.network.points, map));
    this.start = task.start;
    this.subjects = task.runs.map(({ id, route }) => ({ id, name: `${id} ${route[0]}–${route.at(-1)}` }));
    const stops = task.network.points.map(({ name }, point) =>
      this.closeView(name, this.layout.mark(point), 62),
    );
    this.views = [this.overview(), ...stops];
    this.root.add(new Landscape(this.layout).model(materials), this.trains.root, this.marks.root);
  }

  setVerdict(verdict: RailVerdict): void {
    this.moving = traffic(this.task, verdict);
    this.violations = verdict.violations;
    this.marks.clear();
    if (String(this.railway?.tracks) === String(this.moving.tracks)) return;
    if (this.railway) discard(this.railway.root);
    this.railway = new Railway(this.materials, this.layout, this.moving.tracks);
    this.root.add(this.railway.root);
  }

  show(time: number): Moment {
    const { materials, layout, moving, marks } = this;
    const broken = inForce(this.violations, time);
    const closures = this.task.closures.filter(({ start, end }) => start <= time && time < end);
    this.places = trainsAt(layout, moving, time);
    this.trains.hideAll();
    marks.hideAll();
    for (const signal of this.railway?.signals ?? [])
      signal.show(isLeaving(moving, signal.point, signal.heading, time));
    const alarms = broken.map((each) =>
      marks.show(`${each.rule} ${each.place}`, () => violationMark(materials, layout, each)),
    );
    const cautions = closures.map((each) =>
      marks.show(each, () => closureMark(materials, layout, moving, each)),
    );
    const blamed = new Set(broken.flatMap(({ trains }) => trains));
    const labels = [
      ...this.places.map((place) => this.showTrain(place, blamed.has(place.train))),
      ...[...new Set(alarms), ...cautions].map(({ label }) => label),
      ...this.placeNames(),
    ];
    const notes = [
      ...broken.map(({ text }): Note => ({ text, kind: "alarm" })),
      ...closures.map((closure): Note => ({ text: closureNote(closure), kind: "caution" })),
    ];
    return { labels, notes, storm: 0 };
  }

  /** It follows the run's set, so the camera stays with it before and after that run. */
  chase(id: string): View | undefined {
    const unit = this.task.runs.find((run) => run.id === id)?.unit;
    const place = this.places.find((each) => each.unit === unit);
    return place && this.closeView(id, place.along, 46);
  }

  private showTrain(place: TrainPlace, blamed: boolean): Label {
    const series = this.task.units.findIndex(({ id }) => id === place.unit) % LIVERIES.length;
    this.trains
      .show(place.unit, () => new Train(this.materials, nth(LIVERIES, series)))
      .moveTo(this.layout, place);
    return {
      key: `set ${place.unit}`,
      at: raised(spotOn(this.layout, place), 6),
      text: place.train,
      detail: place.held ? "held" : undefined,
      kind: blamed ? "alarm" : "mover",
      color: `var(--series-${series})`,
      follows: place.train,
    };
  }

  /** Terminals first, then the points where trains can turn, as those matter most when labels crowd. */
  private placeNames(): Label[] {
    return [...this.task.network.points.entries()]
      .filter(([, { kind }]) => kind !== "junction")
      .sort(
        ([, a], [, b]) =>
          Number(b.kind === "terminal") - Number(a.kind === "terminal") || Number(b.turn) - Number(a.turn),
      )
      .map(([point, { name }]) => {
        const front = nth(platformOffsets(nth(this.moving.tracks, point)), -1);
        const at = raised(this.layout.path.at(this.layout.mark(point), Math.max(front, 4) + 4), 0);
        return { key: `point ${point}`, at, text: name, kind: "place", hangs: true };
      });
  }

  private overview(): View {
    const { path, length } = this.layout;
    const frame = range(21).map((step) => raised(path.at(-70 + ((length + 140) * step) / 20), 0));
    return { name: "Overview", frame, azimuth: yaw(path.at(0), path.at(length)) - 0.85, elevation: 0.25 };
  }

  private closeView(name: string, along: number, reach: number): View {
    const { path } = this.layout;
    const frame = [-reach, reach].flatMap((ahead) => [0, 16].map((y) => raised(path.at(along + ahead), y)));
    return { name, frame, azimuth: yaw(path.at(along - 150), path.at(along + 150)) - 0.62, elevation: 0.225 };
  }
}
