import { Color, Vector3 } from "three";

const DAY = {
  zenith: 0x4f93dc,
  horizon: 0xdfeaf0,
  cloud: 0xffffff,
  sun: 0xfff0d6,
  above: 0xc5dcff,
  below: 0x9a9478,
};
const DUSK = {
  zenith: 0x0e1d45,
  horizon: 0x56668f,
  cloud: 0xe39a7c,
  sun: 0xffc59a,
  above: 0x6c93dc,
  below: 0x33406a,
};
const STORM = { day: 0x8794a0, dusk: 0x2c3444 };

/** The light that the sky, the water and every model share. The light theme is day and the dark one dusk. */
export class Daylight {
  readonly uniforms = {
    zenith: { value: new Color() },
    horizon: { value: new Color() },
    cloud: { value: new Color() },
    sun: { value: new Color() },
    above: { value: new Color() },
    below: { value: new Color() },
    toSun: { value: new Vector3() },
    night: { value: 0 },
    storm: { value: 0 },
    /** Moves the waves and the rain. It follows the timeline, so a paused replay is still. */
    drift: { value: 0 },
  };

  /** `facing` is the overview's azimuth. The sun stands to one side of it, to model what the camera sees. */
  set(dark: boolean, storm: number, facing: number): void {
    const { uniforms } = this;
    const grey = new Color(dark ? STORM.dusk : STORM.day);
    const colors = dark ? DUSK : DAY;
    for (const name of ["zenith", "horizon", "cloud"] as const)
      uniforms[name].value.set(colors[name]).lerp(grey, 0.9 * storm);
    uniforms.sun.value.set(colors.sun).multiplyScalar((dark ? 0.95 : 2.5) * (1 - 0.7 * storm));
    uniforms.above.value.set(colors.above).multiplyScalar(dark ? 1.6 : 1.55);
    uniforms.below.value.set(colors.below).multiplyScalar(1.4);
    uniforms.toSun.value.setFromSphericalCoords(1, dark ? 1.2 : 0.95, facing + 1.35);
    uniforms.night.value = dark ? 1 : 0;
    uniforms.storm.value = storm;
  }
}
