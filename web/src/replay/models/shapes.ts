import { BufferGeometry, Color, Euler, Float32BufferAttribute, Matrix4, Quaternion, Vector3 } from "three";
import { nth, pairs, range, type Spot } from "../plane/math";

export type Xyz = readonly [x: number, y: number, z: number];

/** A colour, and how brightly it shines after dark. A negative glow is light that falls on it instead. */
export type Paint = number | { color: number; glow: number };

export const floodlit = (color: number, strength = 0.5): Paint => ({ color, glow: -strength });
export const WINDOW: Paint = { color: 0x273746, glow: 1 };
export const LAMP: Paint = { color: 0xf4f1e6, glow: 1.6 };

const UP = new Vector3(0, 1, 0);

/** Gathers flat-shaded, painted solids into one geometry, so that a whole model is one draw call. */
export class Shapes {
  private readonly positions: number[] = [];
  private readonly normals: number[] = [];
  private readonly colors: number[] = [];
  private readonly glows: number[] = [];
  private frame = new Matrix4();

  /** Builds with the origin moved to a spot and turned about the vertical. */
  at({ x, y = 0, z, yaw = 0 }: Spot & { y?: number; yaw?: number }, build: () => void): void {
    this.within(new Matrix4().makeRotationFromEuler(new Euler(0, yaw, 0)).setPosition(x, y, z), build);
  }

  /** A box that stands on `base`. */
  box(paint: Paint, [width, height, depth]: Xyz, [x, y, z]: Xyz = [0, 0, 0], top: Paint = paint): void {
    const ring = (level: number) => rectangle(width, depth).map(([dx, dz]): Xyz => [x + dx, level, z + dz]);
    this.loft([ring(y), ring(y + height)], () => paint, top);
  }

  /** A beam between two points. */
  strut(paint: Paint, from: Xyz, to: Xyz, thickness: number): void {
    const start = new Vector3(...from);
    const span = new Vector3(...to).sub(start);
    const turn = new Quaternion().setFromUnitVectors(UP, span.clone().normalize());
    const frame = new Matrix4().makeRotationFromQuaternion(turn).setPosition(start);
    this.within(frame, () => this.box(paint, [thickness, span.length(), thickness]));
  }

  /** A solid of revolution about the vertical through `base`. */
  turned(paint: Paint, [x, y, z]: Xyz, profile: [radius: number, height: number][], sides = 8): void {
    const rings = profile.map(([radius, height]) =>
      range(sides).map((side): Xyz => {
        const angle = (2 * Math.PI * side) / sides;
        return [x + radius * Math.cos(angle), y + height, z + radius * Math.sin(angle)];
      }),
    );
    this.loft(rings, () => paint, paint);
  }

  /** A pitched roof with its ridge along x. */
  roof(paint: Paint, gable: Paint, [width, height, depth]: Xyz, [x, y, z]: Xyz): void {
    const end = (at: number): Xyz[] => [
      [at, y, z - depth / 2],
      [at, y + height, z],
      [at, y, z + depth / 2],
    ];
    this.loft([end(x - width / 2), end(x + width / 2)], () => paint, gable, gable);
  }

  /** A skin over convex rings of equal size, with the last or both ends closed. */
  loft(rings: Xyz[][], paint: (side: number, span: number) => Paint, last?: Paint, first?: Paint): void {
    const placed = rings.map((ring) => ring.map((corner) => this.place(corner)));
    for (const [span, [near, far]] of pairs(placed).entries()) {
      const inside = centre([...near, ...far]);
      for (const side of near.keys()) {
        const corners = [nth(near, side - 1), nth(near, side), nth(far, side), nth(far, side - 1)];
        this.polygon(paint(side, span), corners, inside);
      }
    }
    if (last !== undefined) this.polygon(last, nth(placed, -1), centre(nth(placed, -2)));
    if (first !== undefined) this.polygon(first, nth(placed, 0), centre(nth(placed, 1)));
  }

  /** A convex patch that faces up. */
  patch(paint: Paint, corners: readonly (Spot & { y?: number })[], level = 0): void {
    const placed = corners.map(({ x, y = level, z }) => this.place([x, y, z]));
    this.polygon(paint, placed, centre(placed).sub(UP));
  }

  /** A flat band between two edges of equal length. */
  band(paint: Paint, left: Spot[], right: Spot[], level = 0): void {
    for (const [index, [a, b]] of pairs(left).entries())
      this.patch(paint, [a, b, nth(right, index + 1), nth(right, index)], level);
  }

  /** A level rectangle about `middle`. */
  slab(paint: Paint, width: number, depth: number, [x, y, z]: Xyz): void {
    this.patch(
      paint,
      rectangle(width, depth).map(([dx, dz]) => ({ x: x + dx, z: z + dz })),
      y,
    );
  }

  geometry(): BufferGeometry {
    return new BufferGeometry()
      .setAttribute("normal", new Float32BufferAttribute(this.normals, 3))
      .setAttribute("position", new Float32BufferAttribute(this.positions, 3))
      .setAttribute("color", new Float32BufferAttribute(this.colors, 3))
      .setAttribute("glow", new Float32BufferAttribute(this.glows, 1));
  }

  private within(frame: Matrix4, build: () => void): void {
    const outer = this.frame;
    this.frame = frame.premultiply(outer);
    build();
    this.frame = outer;
  }

  private place([x, y, z]: Xyz): Vector3 {
    return new Vector3(x, y, z).applyMatrix4(this.frame);
  }

  /** Each triangle is wound to face away from `inside`, so that no caller need care about order. */
  private polygon(paint: Paint, corners: Vector3[], inside: Vector3): void {
    const { r, g, b } = scratch.color.set(typeof paint === "number" ? paint : paint.color);
    const glow = typeof paint === "number" ? 0 : paint.glow;
    const first = nth(corners, 0);
    for (let index = 2; index < corners.length; index++) {
      const [second, third] = [nth(corners, index - 1), nth(corners, index)];
      const normal = scratch.a.subVectors(second, first).cross(scratch.b.subVectors(third, first));
      if (normal.lengthSq() === 0) continue;
      const outward = normal.dot(scratch.b.subVectors(first, inside)) > 0;
      normal.setLength(outward ? 1 : -1);
      for (const { x, y, z } of outward ? [first, second, third] : [first, third, second]) {
        this.positions.push(x, y, z);
        this.normals.push(normal.x, normal.y, normal.z);
        this.colors.push(r, g, b);
        this.glows.push(glow);
      }
    }
  }
}

const scratch = { color: new Color(), a: new Vector3(), b: new Vector3() };

function centre(corners: Vector3[]): Vector3 {
  return corners.reduce((sum, corner) => sum.add(corner), new Vector3()).divideScalar(corners.length);
}

function rectangle(width: number, depth: number): [x: number, z: number][] {
  const [x, z] = [width / 2, depth / 2];
  return [
    [-x, -z],
    [x, -z],
    [x, z],
    [-x, z],
  ];
}

/** A colour made lighter or darker. */
export function shade(color: number, factor: number): number {
  return scratch.color.set(color).multiplyScalar(factor).getHex();
}

/** The shapes that a function builds. */
export function built(build: (shapes: Shapes) => void): BufferGeometry {
  const shapes = new Shapes();
  build(shapes);
  return shapes.geometry();
}
