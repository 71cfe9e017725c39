// What a world gives the stage.

import type { Object3D, Vector3 } from "three";

/** A camera position: it looks from these angles, and stands back until it sees all of `frame`. */
export interface View {
  name: string;
  frame: Vector3[];
  /** Radians about the vertical, from the z axis towards the x axis. */
  azimuth: number;
  /** Radians above the horizon. */
  elevation: number;
}

export interface Label {
  key: string;
  at: Vector3;
  text: string;
  detail?: string;
  kind: "place" | "mover" | "caution" | "alarm";
  /** It hangs below its point, where it would otherwise hide something. */
  hangs?: boolean;
  /** A CSS colour for its dot. */
  color?: string;
  /** What a click on it follows. */
  follows?: string;
}

/** A closure or a violation, drawn where it applies. */
export interface Mark {
  root: Object3D;
  label: Label;
}

export interface Note {
  text: string;
  kind: "caution" | "alarm";
}

/** What there is to say about one moment. */
export interface Moment {
  /** The most important first: one that would cover an earlier one is left out. */
  labels: Label[];
  notes: Note[];
  /** From 0, calm, to 1. */
  storm: number;
}

export interface Subject {
  id: string;
  name: string;
}

export interface Scene<V> {
  root: Object3D;
  /** How far one can see before the haze closes in. */
  visibility: number;
  /** The time at which the task begins. */
  start: number;
  /** The overview, and then any places worth a closer look. */
  views: View[];
  /** What can be followed. */
  subjects: Subject[];
  setVerdict(verdict: V): void;
  /** Puts everything in its place. */
  show(time: number): Moment;
  /** A view of a subject as last shown, whose frame moves with it. None while it is out of sight. */
  chase(id: string): View | undefined;
}

/** The violations in force at a time. The last unit of time counts in full. */
export function inForce<V extends { first: number; last: number }>(violations: V[], time: number): V[] {
  return violations.filter(({ first, last }) => first <= time && time < last + 1);
}
