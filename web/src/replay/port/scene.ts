import { cross } from "d3-array";
import type { GeoJSON } from "geojson";
import { Group, Vector3 } from "three";
import type { PortTask, PortVerdict, PortViolation } from "../../generated/port";
import { range, type Spot } from "../plane/math";
import type { Materials } from "../stage/materials";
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
import { cautionsAt, closuresAt, stormAt } from "./conditions";
import { Crane } from "./crane";
import { cranesAt, type Roster, roster } from "./gantries";
import { type Harbour, harbour } from "./harbour";
import { closureMark, violationMark } from "./marks";
import { type ShipPlace, sailingTime, shipsAt, type Voyage, voyages } from "./placement";
import { Ship } from "./ship";
import { shore } from "./shore";
import { terminal } from "./terminal";

export class PortScene implements Scene<PortVerdict> {
  readonly root = new Group();
  readonly visibility = 9000;
  readonly start = 0;
  readonly views: View[];
  readonly subjects;
  private readonly port: Harbour;
  private readonly ships = new Props<string, Ship>();
  private readonly cranes = new Props<number, Crane>();
  private readonly marks = new Props<object | string, Mark>();
  private voyages: Voyage[] = [];
  private shifts: Roster = [];
  private violations: PortViolation[] = [];
  private places: ShipPlace[] = [];

  constructor(
    private readonly materials: Materials,
    private readonly task: PortTask,
    map?: GeoJSON | null,
  ) {
    const port = harbour(task, map);
    const sections = range(task.last_section - task.first_section + 2).map(
      (step) => task.first_section + step,
    );
    this.port = port;
    this.subjects = task.ships.map(({ id, name }) => ({ id: String(id), name: `${id} · ${name}` }));
    this.views = views(port);
    this.root.add(
      shore(materials, port),
      terminal(materials, port, sections),
      this.ships.root,
      this.cranes.root,
      this.marks.root,
    );
  }

  setVerdict(verdict: PortVerdict): void {
    this.voyages = voyages(this.task, verdict, this.port);
    this.shifts = roster(this.task, verdict, this.port, this.voyages);
    this.violations = verdict.violations;
    this.marks.clear();
  }

  show(time: number): Moment {
    const { materials, port, task, marks } = this;
    const broken = inForce(this.violations, time);
    this.places = shipsAt(port, this.voyages, sailingTime(task, this.voyages, time));
    this.ships.hideAll();
    marks.hideAll();
    this.showCranes(time);
    const alarms = broken
      .filter(({ rule }) => rule !== "missing")
      .map((each) => marks.show(`${each.rule} ${each.sections}`, () => violationMark(materials, port, each)));
    const cautions = closuresAt(task, time).map((each) =>
      marks.show(each, () => closureMark(materials, port, each)),
    );
    const blamed = new Set(broken.flatMap(({ ships }) => ships.map(String)));
    const labels = [
      ...[...new Set(alarms), ...cautions].map(({ label }) => label),
      ...this.places
        .toSorted((a, b) => Number(b.state === "alongside") - Number(a.state === "alongside"))
        .flatMap((place) => this.showShip(place, blamed.has(place.voyage.id), time)),
    ];
    const notes = [
      ...broken.map(({ text }): Note => ({ text, kind: "alarm" })),
      ...cautionsAt(task, time).map((text): Note => ({ text, kind: "caution" })),
    ];
    return { labels, notes, storm: stormAt(task, time) };
  }

  chase(id: string): View | undefined {
    const place = this.places.find(({ voyage }) => voyage.id === id);
    return (
      place && {
        name: id,
        frame: around(place, 0.62 * place.voyage.length + 50, 40, 85),
        azimuth: -0.62 * this.port.seaward,
        elevation: 0.19,
      }
    );
  }

  private showCranes(time: number): void {
    for (const [index, place] of cranesAt(this.shifts, time).entries()) {
      const busy = this.places.some(({ voyage, state }) => voyage === place.ship && state === "alongside");
      this.cranes.show(index, () => new Crane(this.materials, index)).moveTo(place, busy, time);
    }
  }

  private showShip(place: ShipPlace, blamed: boolean, time: number): Label[] {
    const { voyage, x, z, presence } = place;
    const { id, name, berth } = voyage;
    this.ships.show(id, () => new Ship(this.materials, voyage, name)).moveTo(place);
    if (presence < 0.6 || !name) return [];
    const follows = this.subjects.some((subject) => subject.id === id) ? id : undefined;
    const at = new Vector3(x, 0, z + voyage.beam / 2);
    return [
      {
        key: `ship ${id}`,
        at,
        text: blamed ? `${id} · ${name}` : name, // violations name ships by id

        detail: doing(place, time),
        kind: blamed || !berth ? "alarm" : "mover",
        hangs: true,
        follows,
      },
    ];
  }
}

function doing({ voyage: { berth, work }, state }: ShipPlace, time: number): string | undefined {
  if (!berth || !work) return "no berth";
  if (state === "anchored") return "at anchor";
  if (state !== "alongside") return state === "outbound" ? "leaving" : "arriving";
  if (time < work.until) return `${work.cranes} ${work.cranes === 1 ? "crane" : "cranes"}`;
  return time < berth.departure ? "windbound" : "leaving";
}

function around({ x, z }: Spot, across: number, down: number, up: number): Vector3[] {
  return cross([-across, across], [-down, down]).flatMap(([dx, dz]) =>
    [0, up].map((y) => new Vector3(x + dx, y, z + dz)),
  );
}

function views({ length, seaward, fairway, roads }: Harbour): View[] {
  const quay = around({ x: 0, z: 40 }, 0.48 * length, 40, 100);
  const anchorage = around(fairway.at(roads + 800), 600, 600, 40);
  return [
    { name: "Overview", frame: quay, azimuth: -0.78 * seaward, elevation: 0.15 },
    { name: "The quay", frame: quay, azimuth: 0, elevation: 0.42 },
    { name: "The anchorage", frame: anchorage, azimuth: 0.9 * seaward, elevation: 0.24 },
    { name: "The whole harbour", frame: [...quay, ...anchorage], azimuth: -0.15 * seaward, elevation: 0.6 },
  ];
}
