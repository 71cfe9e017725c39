import type { PortTask, PortVerdict } from "../../generated/port";
import { play } from "../stage/player";
import type { Replay, ReplayOptions } from "../types";
import { PortScene } from "./scene";

export function mount(
  element: HTMLElement,
  options: ReplayOptions<PortTask, PortVerdict>,
): Replay<PortVerdict> {
  return play(element, {
    ...options,
    build: (materials) => new PortScene(materials, options.task, options.map),
  });
}
