import type { Object3D } from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import type { Spot } from "../plane/math";

/** The layer of what shows only from afar. */
export const FAR_LAYER = 1;

/** A line as on a map, so many pixels wide, for what is too thin to see from afar. Higher ranks lie on top. */
export function trace(spots: Spot[], color: number, pixels: number, rank: number): Object3D {
  const geometry = new LineGeometry().setPositions(spots.flatMap(({ x, z }) => [x, 0, z]));
  const line = new Line2(
    geometry,
    new LineMaterial({ color, linewidth: pixels, depthTest: false, depthWrite: false }),
  );
  line.renderOrder = rank - 20;
  line.layers.set(FAR_LAYER);
  return line;
}
