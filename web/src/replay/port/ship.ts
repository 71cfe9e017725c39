import { Group, type Mesh, type MeshLambertMaterial } from "three";
import { built, floodlit, LAMP, type Paint, type Shapes, WINDOW, type Xyz } from "../models/shapes";
import { Dice } from "../plane/dice";
import { nth, range } from "../plane/math";
import type { Materials } from "../stage/materials";
import { BOX, BOX_COLORS, boxPaint } from "./containers";
import type { Hull, ShipPlace } from "./placement";

const HULLS = [0x16304f, 0x1d2229, 0x3f93bd, 0x1e5a48, 0x21478a, 0x59636e, 0x7c2f4f];
const WHITE: Paint = floodlit(0xf3f2ec);

/** From stern to stem: a share of the length, and the shares of the half beam at the deck and at the water. */
const LINES = [
  [-0.5, 0.86, 0.45],
  [-0.42, 1, 0.92],
  [0.27, 1, 1],
  [0.37, 0.9, 0.68],
  [0.44, 0.62, 0.3],
  [0.485, 0.26, 0.04],
  [0.5, 0.03, 0],
] as const;

export const freeboard = ({ length }: Hull) => 4.5 + length * 0.03;
const tiers = ({ length }: Hull) => Math.round(1.5 + length / 80);
export const cargoTop = (hull: Hull) => freeboard(hull) + tiers(hull) * BOX.height;

/** A container ship with its bow along x, and the tug and wake that go with it when it moves. */
export class Ship {
  readonly root = new Group();
  private readonly paint: MeshLambertMaterial;
  private readonly body: Mesh;
  private readonly escort: Group;

  constructor(materials: Materials, hull: Hull, name: string) {
    const dice = new Dice(name);
    this.paint = materials.paint();
    this.body = materials.solid(
      built((shapes) => vessel(shapes, dice, hull)),
      this.paint,
    );
    const tug = built((shapes) => shapes.at({ x: hull.length / 2 + 36, z: 0 }, () => tugboat(shapes)));
    const foam = materials.tint(
      built((shapes) => wash(shapes, hull)),
      0xffffff,
      0.1,
    );
    this.escort = new Group().add(materials.solid(tug, this.paint), foam);
    this.root.add(this.body, this.escort);
  }

  moveTo({ x, z, yaw, state, presence }: ShipPlace): void {
    this.root.position.set(x, 0, z);
    this.root.rotation.y = yaw;
    this.escort.visible = (state === "inbound" || state === "outbound") && z > 80 && presence > 0.5;
    this.body.castShadow = presence > 0.5;
    this.paint.opacity = presence;
    if (this.paint.transparent !== presence < 1)
      Object.assign(this.paint, { transparent: presence < 1, needsUpdate: true });
  }
}

function plating(shapes: Shapes, { length, beam }: Hull, height: number, color: number, deck: Paint): void {
  const rings = LINES.map(([share, atDeck, atWater]) => {
    const top = height * (share > 0.4 ? 1.22 : 1);
    const rake = share > 0.4 ? (share - 0.4) * 0.3 * length : 0;
    const side = (sign: number): Xyz[] => [
      [share * length - rake, -0.2, (sign * atWater * beam) / 2],
      [share * length - rake * 0.8, height * 0.2, (sign * (0.75 * atWater + 0.25 * atDeck) * beam) / 2],
      [share * length, top, (sign * atDeck * beam) / 2],
    ];
    return [...side(1), ...side(-1).reverse()];
  });
  const sides = [color, 0x9c3a2e, color, deck, color, 0x9c3a2e];
  shapes.loft(rings, (side) => nth(sides, side), color, color);
}

function vessel(shapes: Shapes, dice: Dice, hull: Hull): void {
  const { length, beam } = hull;
  const [deck, color] = [freeboard(hull), dice.pick(HULLS)];
  plating(shapes, hull, deck, color, floodlit(0x8a6a5a));
  const pitch = BOX.length + 1.4;
  const bays = Math.max(2, Math.floor((0.88 * length) / pitch));
  // The largest ships have the bridge well forward of the funnel.
  const funnel = length > 200 ? Math.round(bays * 0.16) : 0;
  const bridge = length > 320 ? Math.round(bays * 0.64) : funnel + 1;
  const line = dice.pick(BOX_COLORS);
  for (const bay of range(bays)) {
    const x = -0.48 * length + (bay + 0.5) * pitch;
    shapes.at({ x, y: deck, z: 0 }, () => {
      if (bay === bridge) deckhouse(shapes, beam, tiers(hull) * BOX.height + 6);
      else if (bay === funnel) casing(shapes, beam, tiers(hull) * BOX.height, color);
      else
        stow(
          shapes,
          dice,
          line,
          beam * (x > 0.31 * length ? 0.72 : 0.97),
          tiers(hull) - (x > 0.27 * length ? 1 : 0),
        );
    });
  }
  shapes.box(WHITE, [0.9, 12, 0.9], [0.46 * length, deck * 1.2, 0]);
  shapes.box(LAMP, [1.6, 1.2, 1.6], [0.46 * length, deck * 1.2 + 12, 0]);
}

function stow(shapes: Shapes, dice: Dice, line: number, width: number, most: number): void {
  const rows = Math.max(1, Math.floor(width / BOX.width));
  const usual = Math.max(1, most - dice.pick([0, 0, 0, 1, 1, 2]));
  for (const row of range(rows)) {
    const height = Math.max(1, usual - (dice.chance(0.2) ? 1 : 0));
    const z = (row - (rows - 1) / 2) * BOX.width;
    // Only the outer rows show their lower boxes, so an inner stack is one piece.
    const pieces = row === 0 || row === rows - 1 ? height : 1;
    const tall = (height * BOX.height) / pieces;
    for (const piece of range(pieces))
      shapes.box(boxPaint(dice, line), [BOX.length, tall - 0.2, BOX.width - 0.25], [0, piece * tall, z]);
  }
}

function deckhouse(shapes: Shapes, beam: number, height: number): void {
  shapes.box(WHITE, [11, height, beam * 0.72]);
  for (const floor of range(Math.floor(height / 4.2) - 1))
    shapes.box(WINDOW, [11.3, 0.9, beam * 0.6], [0, 5 + floor * 4.2, 0]);
  shapes.box(WHITE, [9, 4, beam], [0, height, 0]);
  shapes.box(WINDOW, [9.4, 1.5, beam * 0.94], [0, height + 1.6, 0]);
  shapes.box(WHITE, [1, 8, 1], [0, height + 4, 0]);
  shapes.box(WHITE, [0.8, 0.7, 8], [0, height + 9, 0]);
  for (const side of [-1, 1]) shapes.box(0xf26a1b, [8, 2.6, 2.8], [0, 5, side * (beam * 0.36 + 1.5)]);
}

function casing(shapes: Shapes, beam: number, height: number, color: number): void {
  shapes.box(WHITE, [11, height * 0.8, beam * 0.42]);
  shapes.box(color, [8, height * 0.2 + 6, beam * 0.2], [0, height * 0.8, 0]);
  shapes.box(0x1b1d20, [6.5, 2, beam * 0.16], [0, height + 6, 0]);
}

function tugboat(shapes: Shapes): void {
  plating(shapes, { length: 30, beam: 11 }, 3, 0x1d2229, 0x3f7a5a);
  shapes.box(0xf0812a, [11, 3.4, 7], [1, 3, 0]);
  shapes.box(WINDOW, [5, 2.2, 5], [3, 6.4, 0], WHITE);
  shapes.strut(0xe8e2d0, [-8, 4, 0], [-38, 11, 0], 0.5);
}

/** Churned water, in layers that add up near the hull. */
function wash(shapes: Shapes, { length, beam }: Hull): void {
  for (const layer of [1, 2, 3, 4]) {
    const [wide, trail] = [beam / 2 + 2.5 * layer, length * (0.5 + 0.11 * layer)];
    const side = (sign: number) => [
      { x: 0.5 * length + layer, z: 0 },
      { x: 0.33 * length, z: sign * wide },
      { x: -0.45 * length, z: sign * (wide + layer) },
      { x: -trail, z: sign * wide * 0.3 },
    ];
    shapes.band(0xffffff, side(1), side(-1), 0.3);
  }
}
