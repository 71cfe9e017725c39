import { Group, type Object3D } from "three";
import { built } from "../models/shapes";
import { nth } from "../plane/math";
import type { Materials } from "../stage/materials";
import { trace } from "../stage/trace";
import { HALF_STATION, type Layout, trackOffsets } from "./layout";
import { type Signal, signals } from "./signals";
import { bufferStop, platformOffsets, station } from "./station";
import { layTrack, spotsOf, stretches } from "./track";

/** The tracks, stations and signals. They change only if a plan needs more tracks at a terminal. */
export class Railway {
  readonly root = new Group();

  readonly signals: Signal[];

  constructor(
    materials: Materials,
    layout: Layout,
    readonly tracks: number[],
  ) {
    const { points } = layout.task.network;

    this.signals = signals(materials, layout, tracks);
    const buildings = built((shapes) => {
      for (const [index, point] of points.entries())
        shapes.at(layout.pose(layout.mark(index)), () => station(shapes, point, nth(tracks, index)));
      for (const [end, along] of [
        [0, -HALF_STATION],
        [-1, layout.length + HALF_STATION],
      ] as const)
        for (const offset of trackOffsets(nth(tracks, end)))
          shapes.at(layout.pose(along, offset), () => bufferStop(shapes));
    });
    const lamps = points.flatMap(({ kind }, index) =>
      (kind === "junction" ? [] : platformOffsets(nth(tracks, index))).flatMap((right) =>
        [-20, 0, 20].map((ahead) => layout.path.at(layout.mark(index) + ahead, right)),
      ),
    );
    this.root.add(
      materials.flat(
        built((shapes) => layTrack(shapes, layout, stretches(layout, tracks))),
        3,
      ),
      materials.solid(buildings),
      ...routeMap(layout),
      materials.pools(lamps, 30, 1.4),
      ...this.signals.map(({ root }) => root),
    );
  }
}

/** The line as seen from afar: double track is drawn wider than single. */
function routeMap(layout: Layout): Object3D[] {
  return layout.task.network.sections.flatMap(({ single }, section) => {
    const spots = spotsOf(
      layout,
      { from: layout.mark(section), to: layout.mark(section + 1), offset: () => 0 },
      20,
    );
    const pixels = single ? 2 : 4.5;
    return [trace(spots, 0x2b3442, pixels + 2.5, 0), trace(spots, 0xf7f4ea, pixels, 1)];
  });
}
