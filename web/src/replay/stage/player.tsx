import type { GeoJSON } from "geojson";
import { render } from "preact";
import { nth } from "../plane/math";
import type { Choice, Replay, ReplayOptions, Shot } from "../types";
import { Camera } from "./camera";
import type { Materials } from "./materials";
import { Overlay, placeLabels } from "./overlay";
import type { Scene, View } from "./scene";
import { Stage } from "./stage";
import "./replay.css";

interface Setup<V> {
  verdict: V;
  onChoose(choice: Choice): void;
  build(materials: Materials): Scene<V>;
}

/** The `mount` of a world with this scene. */
export function mounting<T, V>(World: new (materials: Materials, task: T, map?: GeoJSON | null) => Scene<V>) {
  return (element: HTMLElement, { task, map, ...setup }: ReplayOptions<T, V>) =>
    play(element, { ...setup, build: (materials) => new World(materials, task, map) });
}

/** Shows a world's scene in an element, or says why it cannot. */
function play<V>(element: HTMLElement, setup: Setup<V>): Replay<V> {
  const frame = Object.assign(element.appendChild(document.createElement("div")), { className: "replay" });
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
  if (context) return new Player(frame, canvas, new Stage(canvas, context), setup);
  frame.classList.add("replay-missing");
  frame.textContent =
    "The 3D replay needs WebGL, which this browser does not offer. The chart works without it.";
  return { show() {}, setVerdict() {}, dispose: () => frame.remove() };
}

/** Draws a frame only when something has changed and the scene is on screen. */
class Player<V> implements Replay<V> {
  private readonly scene: Scene<V>;
  private readonly camera: Camera;
  private readonly words = document.createElement("div");
  private readonly stopped = new AbortController();
  private newVerdict?: V;
  private shot: Shot;
  private size = { width: 0, height: 0, applied: true };
  /** Whether what is followed is out of sight. The overview stands in until it is back. */
  private lost = false;
  private onScreen = false;
  private stale = true;
  private request?: number;

  constructor(
    private readonly frame: HTMLElement,
    canvas: HTMLCanvasElement,
    private readonly stage: Stage,
    private readonly setup: Setup<V>,
  ) {
    this.scene = setup.build(stage.materials);
    this.newVerdict = setup.verdict;
    this.shot = { time: this.scene.start, choice: { view: 0 }, id: null };
    this.camera = new Camera(canvas, 2 * this.scene.visibility, this.redraw);
    stage.add(this.scene.root);
    canvas.role = "img";
    canvas.ariaLabel = "3D replay of the plan";
    frame.append(canvas, this.words);
    this.watch(canvas);
  }

  show(shot: Shot): void {
    if (shot.choice !== this.shot.choice) this.camera.release();
    this.shot = shot;
    this.redraw();
  }

  setVerdict(verdict: V): void {
    this.newVerdict = verdict;
    this.redraw();
  }

  dispose(): void {
    this.stopped.abort();
    this.camera.dispose();
    this.stage.dispose();
    render(null, this.words);
    this.frame.remove();
  }

  private watch(canvas: HTMLCanvasElement): void {
    const { signal } = this.stopped;
    const size = new ResizeObserver(() => {
      this.size = { width: this.frame.clientWidth, height: this.frame.clientHeight, applied: false };
      this.redraw();
    });
    const sight = new IntersectionObserver((entries) => {
      this.onScreen = nth(entries, -1).isIntersecting;
      if (this.stale) this.redraw();
    });
    const theme = new MutationObserver(this.redraw);
    size.observe(this.frame);
    sight.observe(this.frame);
    theme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    for (const observer of [size, sight, theme])
      signal.addEventListener("abort", () => observer.disconnect());
    SYSTEM_DARK.addEventListener("change", this.redraw, { signal });
    canvas.addEventListener("webglcontextrestored", this.redraw, { signal });
  }

  private readonly redraw = (): void => {
    this.stale = true;
    this.frame.ariaBusy = "true";
    this.request ??= requestAnimationFrame(() => {
      this.request = undefined;
      if (this.onScreen && this.size.width * this.size.height > 0 && !this.stopped.signal.aborted)
        this.draw();
    });
  };

  /** While the picked violation lasts, all that it blames are kept in the picture. */
  private chase(id: string, together: string[]): View | undefined {
    const view = this.scene.chase(id);
    const others = together.includes(id)
      ? together.flatMap((other) => this.scene.chase(other)?.frame ?? [])
      : [];
    return view && { ...view, frame: [...view.frame, ...others] };
  }

  private draw(): void {
    const { scene, camera, stage } = this;
    const { time, choice, id, violation } = this.shot;
    const { width, height, applied } = this.size;
    if (!applied) stage.resize(width, height);
    if (this.newVerdict) scene.setVerdict(this.newVerdict);
    this.size.applied = true;
    this.newVerdict = undefined;
    const moment = scene.show(time);
    const labels = ahead(
      ahead(moment.labels, ({ kind }) => kind === "alarm"),
      ({ follows }) => follows === id,
    );
    const notes = ahead(moment.notes, ({ text }) => text === violation?.text);
    const together = notes[0]?.text === violation?.text ? (violation?.blamed ?? []) : [];
    const overview = nth(scene.views, 0);
    const view =
      "view" in choice ? (scene.views[choice.view] ?? overview) : this.chase(choice.follows, together);
    if (this.lost !== !view) camera.release();
    this.lost = !view;
    if (this.lost)
      notes.splice(together.length ? 1 : 0, 0, {
        text: "What you follow is out of sight at this time",
        kind: "caution",
      });
    camera.aim(view ?? overview, width / height);
    stage.draw(camera, {
      dark: isDark(),
      storm: moment.storm,
      time,
      visibility: scene.visibility,
      facing: overview.azimuth,
    });
    const placed = placeLabels(labels, camera.lens, width, height);
    const { views, subjects } = scene;
    render(
      <Overlay
        {...{ labels: placed, notes, views, subjects, choice }}
        mostNotes={width < 600 ? 1 : 2}
        choose={this.setup.onChoose}
      />,
      this.words,
    );
    this.stale = false;
    this.frame.ariaBusy = "false";
    this.frame.dataset.time = String(time);
    if (camera.flying) this.redraw();
  }
}

/** The items that matter most first, and otherwise in their order. */
function ahead<T>(items: T[], matters: (item: T) => boolean): T[] {
  return items.toSorted((a, b) => Number(matters(b)) - Number(matters(a)));
}

const SYSTEM_DARK = matchMedia("(prefers-color-scheme: dark)");

function isDark(): boolean {
  const { theme } = document.documentElement.dataset;
  return theme === "dark" || (theme !== "light" && SYSTEM_DARK.matches);
}
