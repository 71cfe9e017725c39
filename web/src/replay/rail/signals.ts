import { Group, Mesh, MeshBasicMaterial, SphereGeometry } from "three";
import { built } from "../models/shapes";
import { nth } from "../plane/math";
import { ALARM, type Materials } from "../stage/materials";
import { HALF_STATION, type Heading, type Layout, trackOffsets } from "./layout";

const CLEAR = 0x2bf08a;

/** The signal that lets trains from a point into a single-track section. */
export class Signal {
  readonly root = new Group();
  private readonly lamp = new Mesh(new SphereGeometry(0.75, 8, 6), new MeshBasicMaterial());
  private readonly halo;

  constructor(
    materials: Materials,
    readonly point: number,
    readonly heading: Heading,
  ) {
    const post = built((shapes) => {
      shapes.box(0xd8dadb, [0.35, 6, 0.35]);
      shapes.box(0xf2f2f2, [0.3, 4, 2.1], [0, 5.6, 0]);
      shapes.box(0x16191d, [0.6, 3.6, 1.7], [0, 5.8, 0]);
    });
    this.halo = materials.halo(ALARM, 7);
    this.root.add(materials.solid(post), this.lamp, this.halo);
  }

  show(clear: boolean): void {
    for (const light of [this.lamp, this.halo]) {
      light.material.color.set(clear ? CLEAR : ALARM);
      light.position.y = clear ? 8.4 : 6.8;
    }
  }
}

export function signals(materials: Materials, layout: Layout, tracks: number[]): Signal[] {
  return layout.task.network.sections.flatMap(({ single }, section) => {
    if (!single) return [];
    return [new Signal(materials, section, 1), new Signal(materials, section + 1, -1)].map((signal) => {
      const { point, heading } = signal;
      const outer = nth(trackOffsets(nth(tracks, point)), -1);
      const { x, z, yaw } = layout.pose(
        layout.mark(point) + heading * (HALF_STATION + 1),
        heading * (outer + 4.5),
      );
      signal.root.position.set(x, 0, z);
      signal.root.rotation.y = yaw;
      return signal;
    });
  });
}
