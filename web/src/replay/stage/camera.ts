import { Box3, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { ease, range } from "../plane/math";
import type { View } from "./scene";

const FLIGHT_MS = 700;
/** The share of the picture that a view's frame may fill. Its middle is set low, to leave room for sky. */
const FILL = { across: 0.9, up: 0.62, drop: 0.14 };

interface Stance {
  target: Vector3;
  position: Vector3;
}

/** The camera. It flies to a view, moves with what it follows, and lets the visitor orbit, pan and zoom. */
export class Camera {
  readonly lens = new PerspectiveCamera(34);
  private readonly controls: OrbitControls;
  private flight?: { from: Stance; began: number };
  private anchor = new Vector3();
  private steered = false;

  constructor(
    canvas: HTMLElement,
    private readonly farthest: number,
    onChange: () => void,
  ) {
    this.controls = new OrbitControls(this.lens, canvas);
    Object.assign(this.controls, {
      maxPolarAngle: 1.48,
      minDistance: 40,

      screenSpacePanning: false,
      enableZoom: false,
    });
    this.controls.addEventListener("change", onChange);
    this.controls.addEventListener("start", () => {
      this.steered = true;
      this.flight = undefined;
    });
    // The page scrolls past the scene as usual, until the visitor takes hold of it.
    canvas.style.touchAction = "pan-y";
    canvas.addEventListener("pointerdown", () => Object.assign(this.controls, { enableZoom: true }));
    canvas.addEventListener("pointerleave", () => Object.assign(this.controls, { enableZoom: false }));
  }

  get target(): Vector3 {
    return this.controls.target;
  }

  get distance(): number {
    return this.lens.position.distanceTo(this.target);
  }

  get flying(): boolean {
    return this.flight !== undefined;
  }

  /** Takes the camera back from the visitor, and heads for whichever view comes next. */
  release(): void {
    this.steered = false;
    if (this.distance === 0 || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const from = { target: this.target.clone(), position: this.lens.position.clone() };
    this.flight = { from, began: performance.now() };
  }

  aim(view: View, aspect: number): void {
    this.lens.aspect = aspect;
    // On a narrow screen the view widens, or the camera would have to stand back into the haze.
    this.lens.fov = aspect < 1.6 ? 44 : 34;
    this.track(view);
    this.lens.near = this.distance / 12;
    this.lens.far = 400 * this.distance + 30_000;
    this.lens.lookAt(this.target);
    this.lens.updateProjectionMatrix();
    this.lens.updateMatrixWorld();
  }

  dispose(): void {
    this.controls.dispose();
  }

  private track(view: View): void {
    const anchor = new Box3().setFromPoints(view.frame).getCenter(new Vector3());
    const moved = anchor.clone().sub(this.anchor);
    this.anchor = anchor;
    if (this.steered) {
      this.target.add(moved);
      this.lens.position.add(moved);
      return;
    }
    const goal = stance(view, anchor, this.lens.aspect, this.lens.fov);
    const { from, began } = this.flight ?? { from: goal, began: -Infinity };
    const share = ease(0, FLIGHT_MS, performance.now() - began);
    this.target.lerpVectors(from.target, goal.target, share);
    this.lens.position.lerpVectors(from.position, goal.position, share);
    this.controls.maxDistance = Math.max(this.farthest, this.distance);
    if (share === 1) this.flight = undefined;
  }
}

/** Closes in on the stance that centres the frame and just fits it, which perspective makes awkward to solve. */
function stance({ frame, azimuth, elevation }: View, middle: Vector3, aspect: number, fov: number): Stance {
  const trial = new PerspectiveCamera(fov, aspect);
  const back = new Vector3().setFromSphericalCoords(1, Math.PI / 2 - elevation, azimuth);
  const target = middle.clone();
  let distance = 4 * Math.max(...frame.map((corner) => corner.distanceTo(middle)));
  for (const _ of range(40)) {
    trial.position.copy(target).addScaledVector(back, distance);
    trial.lookAt(target);
    trial.updateMatrixWorld();
    const { min, max } = new Box3().setFromPoints(frame.map((corner) => corner.clone().project(trial)));
    const half = distance * Math.tan((fov * Math.PI) / 360);
    const off = new Vector3(
      ((min.x + max.x) / 2) * half * aspect,
      ((min.y + max.y) / 2 + FILL.drop) * half,
      0,
    );
    target.addScaledVector(off.applyQuaternion(trial.quaternion), 0.3);
    distance *= Math.max((max.x - min.x) / 2 / FILL.across, (max.y - min.y) / 2 / FILL.up) ** 0.25;
  }
  const position = target.clone().addScaledVector(back, distance);
  // The visitor orbits about the ground, so the target slides down the line of sight to it.
  return { position, target: target.addScaledVector(back, -target.y / back.y) };
}
