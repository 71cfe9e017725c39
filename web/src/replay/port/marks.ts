// Closures and violations, marked on the water off the sections that they concern.

import { Group, Vector3 } from "three";
import { worded } from "../../format";
import type { Block, PortViolation } from "../../generated/port";
import { built } from "../models/shapes";
import { lerp, range } from "../plane/math";
import { ALARM, CAUTION, type Materials } from "../stage/materials";
import type { Label, Mark } from "../stage/scene";
import type { Harbour } from "./harbour";

const OUT = 72; // how far off the quay a mark reaches

export function violationMark(materials: Materials, port: Harbour, { rule, sections }: PortViolation): Mark {
  const [from, to] = [port.edge(sections[0]), port.edge(sections[1] + 1)];
  const middle = (from + to) / 2;
  const patch = built((shapes) => shapes.box(ALARM, [to - from, 5, OUT + 16], [middle, 0, OUT / 2]));
  const label: Label = {
    key: `${rule} ${sections}`,
    at: new Vector3(middle, 0, OUT),
    text: worded(rule),
    kind: "alarm",
    hangs: true,
  };
  return { root: materials.tint(patch, ALARM, 0.5), label };
}

export function closureMark(materials: Materials, port: Harbour, { first, last, start }: Block): Mark {
  const [from, to] = [port.edge(first), port.edge(last + 1)];
  const count = Math.ceil((to - from) / 26);
  const stripes = built((shapes) => {
    for (const stripe of range(count)) {
      const x = (share: number) => lerp(from, to, (stripe + share) / (count + 0.5));
      const corners = [
        { x: x(0), z: OUT - 14 },
        { x: x(0.5), z: OUT - 14 },
        { x: x(1.5), z: 1 },
        { x: x(1), z: 1 },
      ];
      shapes.patch(CAUTION, corners, 0.4);
    }
  });
  const buoys = built((shapes) => {
    for (const buoy of range(count + 1))
      shapes.turned(
        { color: 0xffc21f, glow: 0.8 },
        [lerp(from, to, buoy / count), 0, OUT - 10],
        [
          [2.6, 0],
          [2.6, 1.5],
          [0.4, 7],
        ],
        6,
      );
  });
  return {
    root: new Group().add(materials.tint(stripes, CAUTION, 0.7), materials.solid(buoys)),
    label: {
      key: `closed ${first} ${last} ${start}`,
      at: new Vector3((from + to) / 2, 2, OUT / 2),
      text: "Closed",
      kind: "caution",
      hangs: true,
    },
  };
}
