import { cross } from "d3-array";
import { type BufferGeometry, Group, type Mesh } from "three";
import { built, floodlit, LAMP, type Paint, type Shapes, WINDOW } from "../models/shapes";
import { ease, lerp, nth } from "../plane/math";
import type { Materials } from "../stage/materials";
import { BOX, BOX_COLORS } from "./containers";
import type { CranePlace } from "./gantries";
import { cargoTop } from "./ship";

export const QUAY_LEVEL = 3.5;
const GIRDER = 50;
const APEX = 80;
const BOOM = 66;
const [SEA_LEG, LAND_LEG, BACK] = [-5, -35, -56];
const RAISED = 1.35; // radians
const LIFTS_PER_HOUR = 1.5; // far fewer than in life, or playback would be a blur
const [WHITE, IN_SERVICE, OUT] = [floodlit(0xf1f1ec), floodlit(0xf2762a), 0x70757b];

/** A ship-to-shore gantry crane, with its boom towards positive z. */
export class Crane {
  readonly root = new Group();
  private readonly portals: Record<"working" | "out", BufferGeometry>;
  private readonly portal: Mesh;
  private readonly boom: Mesh;
  private readonly stays: Mesh;
  private readonly trolley: Mesh;
  private readonly ropes: Mesh;
  private readonly spreader: Mesh;
  private readonly load: Mesh;
  private readonly light: Mesh;

  constructor(
    materials: Materials,
    private readonly index: number,
  ) {
    const part = (build: (shapes: Shapes) => void) => materials.solid(built(build));
    this.portals = {
      working: built((shapes) => portal(shapes, IN_SERVICE)),
      out: built((shapes) => portal(shapes, OUT)),
    };
    this.portal = materials.solid(this.portals.working);
    this.boom = part(boom);
    this.boom.position.set(0, GIRDER, SEA_LEG + 2);
    this.stays = part((shapes) => {
      for (const [x, z] of cross([-2.5, 2.5], [26, 56]))
        shapes.strut(WHITE, [x, APEX, SEA_LEG - 2], [x, GIRDER + 3, z], 0.6);
    });
    this.trolley = part((shapes) => {
      shapes.box(0x39434f, [7, 1.6, 6], [0, -1.6, 0]);
      shapes.box(WINDOW, [3, 3, 3.4], [2, -4.6, -5], WHITE);
    });
    this.ropes = part((shapes) => {
      for (const x of [-3, 3]) shapes.box(0x22262b, [0.35, 1, 0.35], [x, 0, 0]);
    });
    this.spreader = part((shapes) => shapes.box(floodlit(0xf2c230), [BOX.length, 0.9, BOX.width * 0.8]));
    const color = floodlit(nth(BOX_COLORS, index % BOX_COLORS.length));
    this.load = part((shapes) => shapes.box(color, [BOX.length, BOX.height, BOX.width], [0, -BOX.height, 0]));
    this.light = materials.pools([{ x: 0, z: -14 }], 120, 0.4);
    this.spreader.add(this.load);
    this.root.add(this.portal, this.boom, this.stays, this.trolley, this.ropes, this.spreader, this.light);
  }

  /** `busy` is whether its ship is there to be worked. */
  moveTo({ x, ship, out, lowered }: CranePlace, busy: boolean, time: number): void {
    this.root.position.set(x, QUAY_LEVEL, 0);
    this.portal.geometry = out ? this.portals.out : this.portals.working;
    this.boom.rotation.x = -RAISED * (1 - lowered);
    this.stays.visible = lowered > 0.98;
    this.light.visible = lowered > 0.5;
    // One lift: out over the ship, down, up with a box, back over the quay, down, and up again.
    const phase = busy && lowered === 1 ? (((time * LIFTS_PER_HOUR + this.index * 0.37) % 1) + 1) % 1 : 0;
    const there = (from: number, back: number, span: number) =>
      ease(from, from + span, phase) - ease(back, back + span, phase);
    const z = lerp(-20, 2 + (ship?.beam ?? 0) * 0.55, there(0, 0.5, 0.25));
    const hoisted = GIRDER - 9;
    const onShip = ship ? cargoTop(ship) - QUAY_LEVEL : hoisted;
    const y =
      hoisted +
      (onShip - hoisted) * there(0.25, 0.38, 0.12) +
      (BOX.height + 1 - hoisted) * there(0.75, 0.88, 0.12);
    this.trolley.position.set(0, GIRDER, z);
    this.spreader.position.set(0, y, z);
    this.ropes.position.set(0, y, z);
    this.ropes.scale.y = GIRDER - y;
    this.load.visible = phase > 0.37 && phase < 0.88;
  }
}

function portal(shapes: Shapes, paint: Paint): void {
  for (const z of [SEA_LEG, LAND_LEG]) {
    shapes.box(0x2b3036, [22, 1.8, 1.8], [0, 0, z]);
    for (const y of [2.2, GIRDER - 1]) shapes.box(paint, [20, 2.4, 2.1], [0, y, z]);
  }
  for (const x of [-9, 9]) {
    for (const z of [SEA_LEG, LAND_LEG]) shapes.box(paint, [2.1, GIRDER - 1.8, 2.2], [x, 1.8, z]);
    shapes.box(paint, [1.8, 2.2, SEA_LEG - LAND_LEG], [x, 16, (SEA_LEG + LAND_LEG) / 2]);
    shapes.strut(paint, [x, 18, LAND_LEG], [x, GIRDER - 2, SEA_LEG], 1.4);
    shapes.strut(paint, [x, GIRDER, SEA_LEG], [x * 0.28, APEX, SEA_LEG - 2], 1.6);
    shapes.strut(paint, [x, GIRDER, LAND_LEG], [x * 0.28, APEX, SEA_LEG - 2], 1.1);
    shapes.strut(WHITE, [x * 0.28, GIRDER + 3, BACK + 2], [x * 0.28, APEX, SEA_LEG - 2], 0.6);
    shapes.box(paint, [1.6, 3, SEA_LEG + 2 - BACK], [x * 0.3, GIRDER, (SEA_LEG + 2 + BACK) / 2]);
    shapes.box(LAMP, [1.6, 0.8, 1.6], [x, 15.2, -20]);
  }
  shapes.box(paint, [7, 1.8, 2.4], [0, APEX - 0.6, SEA_LEG - 2]);
  shapes.box(WHITE, [11, 6, 16], [0, GIRDER + 3, LAND_LEG - 5]);
}

function boom(shapes: Shapes): void {
  for (const x of [-2.7, 2.7]) shapes.box(WHITE, [1.6, 3, BOOM - 10], [x, 0, (BOOM - 10) / 2]);
  shapes.box(IN_SERVICE, [7, 3, 10], [0, 0, BOOM - 5]);
  for (const z of [14, 28, 42]) shapes.box(LAMP, [7.6, 0.9, 1.2], [0, -0.5, z]);
}
