// For the tests: real verdicts from the simulators, the sample maps, and a check that bodies do not overlap.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { FeatureCollection } from "geojson";
import type { TestContext } from "vitest";
import type { Entry } from "../editor/entries";
import type { Spot } from "./plane/math";

const ROOT = join(import.meta.dirname, "../../..");

export const PATIENT = { timeout: 600_000 };

export interface Case<T, V> {
  task: T;
  /** For a task from a pack, the optimal plan's comes first. */
  verdicts: V[];
}

export function cases<T, V>(world: string): Record<"packed" | "tiny", (Case<T, V> & { plans: Entry[][] })[]> {
  const python = process.env.PYTHON ?? join(ROOT, ".venv/bin/python");
  const options = { cwd: ROOT, encoding: "utf8", maxBuffer: 2 ** 29 } as const;
  return JSON.parse(execFileSync(python, ["-m", "tests.replay.plans", world], options));
}

export const isLegal = (verdict: { violations: unknown[]; problems: unknown[] }) =>
  verdict.violations.length + verdict.problems.length === 0;

/** Read in place, as the samples may not be redistributed. */
export function sampleMap(name: string, { skip }: TestContext): FeatureCollection {
  const shared = process.env.REPLAN_SHARED ?? join(ROOT, "../shared");
  if (!existsSync(shared)) {
    const why = `Skipped, since ${shared} is absent. REPLAN_SHARED names another folder.`;
    console.warn(why); // the default reporter only counts skips
    skip(why);
  }
  return JSON.parse(readFileSync(join(shared, "samples", name), "utf8"));
}

export interface Body extends Spot {
  yaw: number;
  length: number;
  width: number;
}

/** Two rectangles overlap unless one of their four sides separates them. */
export function overlap(a: Body, b: Body): boolean {
  return [a.yaw, a.yaw + Math.PI / 2, b.yaw, b.yaw + Math.PI / 2].every((axis) => {
    const reach = ({ yaw, length, width }: Body) =>
      (length * Math.abs(Math.cos(yaw - axis)) + width * Math.abs(Math.sin(yaw - axis))) / 2;
    return Math.abs((b.x - a.x) * Math.cos(axis) - (b.z - a.z) * Math.sin(axis)) < reach(a) + reach(b);
  });
}

export const everyPair = <T>(items: T[]) =>
  items.flatMap((a, index) => items.slice(index + 1).map((b): [T, T] => [a, b]));
