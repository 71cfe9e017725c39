import { Mesh, PlaneGeometry, ShaderMaterial, type Texture } from "three";
import type { Daylight } from "./daylight";

const SKY = /* glsl */ `
  uniform vec3 zenith, horizon, cloud;
  uniform float storm, drift;
  uniform sampler2D swell;
  varying vec3 ray;
  void main() {
    vec3 way = normalize(ray);
    float up = max(way.y, 0.0);
    vec3 color = mix(horizon, zenith, 1.0 - exp(-6.0 * up));
    float cover = texture2D(swell, 0.11 * way.xz / (up + 0.1) + 0.002 * drift).r;
    color = mix(color, cloud, 0.8 * smoothstep(0.52 - 0.2 * storm, 0.8, cover) * smoothstep(0.0, 0.06, up));
    gl_FragColor = vec4(color, 1.0);
    #include <colorspace_fragment>
  }`;

const RAIN = /* glsl */ `
  uniform float storm, drift;
  varying vec2 screen;
  void main() {
    float column = 230.0 * (screen.x + 0.22 * screen.y);
    float chance = fract(sin(floor(column) * 12.9898) * 43758.5453);
    float streak = smoothstep(0.88, 1.0, fract(0.9 * screen.y + 37.0 * chance + 3.0 * drift));
    gl_FragColor = vec4(0.86, 0.9, 0.95, 0.4 * storm * streak * step(fract(column), 0.5));
  }`;

const SCREEN = /* glsl */ `
  varying vec3 ray;
  varying vec2 screen;
  void main() {
    screen = position.xy;
    ray = vec3(screen.x / projectionMatrix[0][0], screen.y / projectionMatrix[1][1], -1.0) * mat3(viewMatrix);
    gl_Position = vec4(screen, 0.0, 1.0);
  }`;

function overScreen(material: ShaderMaterial, renderOrder: number): Mesh {
  Object.assign(material, { vertexShader: SCREEN, depthTest: false, depthWrite: false });
  return Object.assign(new Mesh(new PlaneGeometry(2, 2), material), { renderOrder, frustumCulled: false });
}

export function sky({ uniforms }: Daylight, swell: Texture): Mesh {
  const material = new ShaderMaterial({
    uniforms: { ...uniforms, swell: { value: swell } },
    fragmentShader: SKY,
  });
  return overScreen(material, -100);
}

export function rain({ uniforms }: Daylight): Mesh {
  return overScreen(new ShaderMaterial({ uniforms, fragmentShader: RAIN, transparent: true }), 100);
}
