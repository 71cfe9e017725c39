import { Color } from "three";
import { floodlit, type Paint } from "../models/shapes";
import type { Dice } from "../plane/dice";

const DUST = new Color(0x7f8c9c);

/** A little larger than life, so that single boxes still show from across the harbour. */
export const BOX = { length: 14, width: 3.5, height: 3.3 };

export const BOX_COLORS = [
  0xb5482f, 0xa23c2c, 0x2760a3, 0x1f4478, 0xe08a2a, 0xe6e3da, 0x2f8466, 0x8d969e, 0xd9ae3b, 0x4b9cc4,
  0xc2512f,
];

/** Most boxes in one place belong to one shipping line. The yard's are faded, to let the ships stand out. */
export function boxPaint(dice: Dice, usual: number, faded = 0): Paint {
  const color = new Color(dice.chance(0.55) ? usual : dice.pick(BOX_COLORS)).lerp(DUST, faded);
  return floodlit(color.multiplyScalar(dice.between(0.8, 1.15)).getHex(), 0.5 - faded);
}
