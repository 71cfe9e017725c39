import type { RailTask, RailVerdict } from "../../generated/rail";
import { play } from "../stage/player";
import type { Replay, ReplayOptions } from "../types";
import { RailScene } from "./scene";

export function mount(
  element: HTMLElement,
  options: ReplayOptions<RailTask, RailVerdict>,
): Replay<RailVerdict> {
  return play(element, {
    ...options,
    build: (materials) => new RailScene(materials, options.task, options.map),
  });
}
