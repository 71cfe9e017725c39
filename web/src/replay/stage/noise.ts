import { DataTexture, LinearFilter, LinearMipmapLinearFilter, RepeatWrapping } from "three";
import { Dice } from "../plane/dice";
import { range } from "../plane/math";

const SIDE = 256;

/** A tiling swell for waves and clouds: red is its height, and green and blue are its slopes. */
export function swell(): DataTexture {
  const dice = new Dice("swell");
  const sums = new Float32Array(SIDE * SIDE * 4);
  const sine = Float32Array.from(range(SIDE), (step) => Math.sin((2 * Math.PI * step) / SIDE));
  for (const wave of range(56)) {
    const [size, angle] = [1.5 * 1.055 ** wave, dice.between(0, 2 * Math.PI)];
    const [across, down] = [Math.round(size * Math.cos(angle)), Math.round(size * Math.sin(angle))];
    const phase = Math.floor(dice.between(0, SIDE));
    for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
      const step = across * (pixel % SIDE) + down * Math.floor(pixel / SIDE) + phase;
      const slope = (sine[(step + SIDE / 4) & (SIDE - 1)] ?? 0) / size;
      sums[4 * pixel] = (sums[4 * pixel] ?? 0) + (26 * (sine[step & (SIDE - 1)] ?? 0)) / size;
      sums[4 * pixel + 1] = (sums[4 * pixel + 1] ?? 0) + 10 * slope * across;
      sums[4 * pixel + 2] = (sums[4 * pixel + 2] ?? 0) + 10 * slope * down;
    }
  }
  const bytes = new Uint8Array(Uint8ClampedArray.from(sums, (sum) => 128 + sum).buffer);
  return Object.assign(new DataTexture(bytes, SIDE, SIDE), {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    needsUpdate: true,
  });
}
