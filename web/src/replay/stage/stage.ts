import { DirectionalLight, Fog, HemisphereLight, type Object3D, Scene as Root, WebGLRenderer } from "three";
import type { Camera } from "./camera";
import { Daylight } from "./daylight";
import { discard, Materials } from "./materials";
import { rain, sky } from "./sky";
import { FAR_LAYER } from "./trace";

const SHADOW_PIXELS = 2048;

export interface Conditions {
  dark: boolean;
  storm: number;
  time: number;
  visibility: number;
  /** The overview's azimuth. */
  facing: number;
}

/** The renderer, with the sky, haze and light that every world stands in. */
export class Stage {
  private readonly daylight = new Daylight();
  readonly materials = new Materials(this.daylight);
  private readonly root = new Root();
  private readonly sun = new DirectionalLight();
  private readonly ambient = new HemisphereLight();
  private readonly haze = new Fog(0);
  private readonly rain = rain(this.daylight);
  private readonly renderer: WebGLRenderer;

  constructor(canvas: HTMLCanvasElement, context: WebGL2RenderingContext) {
    this.renderer = new WebGLRenderer({ canvas, context });
    this.renderer.shadowMap.enabled = true;
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(SHADOW_PIXELS);
    this.root.fog = this.haze;
    this.root.add(
      sky(this.daylight, this.materials.swell),
      this.rain,
      this.sun,
      this.sun.target,
      this.ambient,
    );
  }

  add(object: Object3D): void {
    this.root.add(object);
  }

  resize(width: number, height: number): void {
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
  }

  draw(camera: Camera, { dark, storm, time, visibility, facing }: Conditions): void {
    const { uniforms } = this.daylight;
    this.daylight.set(dark, storm, facing);
    uniforms.drift.value = time;
    this.sun.color.copy(uniforms.sun.value);
    this.ambient.color.copy(uniforms.above.value);
    this.ambient.groundColor.copy(uniforms.below.value);
    this.haze.color.copy(uniforms.horizon.value);
    this.haze.near = camera.distance * (1 - 0.5 * storm);
    this.haze.far = 1.5 * camera.distance + visibility * (1 - 0.55 * storm);
    this.rain.visible = storm > 0;
    this.materials.lamplight.visible = dark;
    this.castShadowsAround(camera);
    camera.lens.layers[camera.distance > visibility / 12 ? "enable" : "disable"](FAR_LAYER);
    this.renderer.render(this.root, camera.lens);
  }

  dispose(): void {
    discard(this.root);
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  /** The one shadow map covers only what the camera is near, so it is sharp in a close view. */
  private castShadowsAround({ target, distance }: Camera): void {
    const reach = 1.25 * distance + 100;
    const { shadow } = this.sun;
    const toSun = this.daylight.uniforms.toSun.value;
    // Moving by whole pixels of the map keeps the edges of shadows from crawling.
    const pixel = (2 * reach) / SHADOW_PIXELS;
    const turn = shadow.camera.quaternion;
    const middle = this.sun.target.position.copy(target).applyQuaternion(turn.clone().invert());
    middle.divideScalar(pixel).round().multiplyScalar(pixel).applyQuaternion(turn);
    this.sun.position.copy(middle).addScaledVector(toSun, 2 * reach);
    Object.assign(shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, far: 4 * reach });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = pixel;
  }
}
