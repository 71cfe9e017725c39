import {
  AdditiveBlending,
  type BufferGeometry,
  DataTexture,
  DoubleSide,
  LinearFilter,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type Object3D,
  PlaneGeometry,
  Sprite,
  SpriteMaterial,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { range, type Spot } from "../plane/math";
import type { Daylight } from "./daylight";
import { swell } from "./noise";

export const ALARM = 0xff2e3c;
export const CAUTION = 0xffb020;

const WATER = /* glsl */ `
  vec2 here = ground.xz * ripple;
  vec3 fine = texture2D(swell, here * vec2(1.0, 1.7) + drift * vec2(0.05, 0.03)).rgb - 0.5;
  vec3 broad = texture2D(swell, here.yx * 0.23 - drift * 0.012).rgb - 0.5;
  vec2 slope = (fine.gb + 0.6 * broad.bg) * (0.2 + 0.4 * storm);
  vec3 face = normalize(vec3(slope.x, 1.0, slope.y));
  vec3 mirrored = reflect(normalize(ground - cameraPosition), face);
  vec3 reflected = mix(horizon, zenith, 1.0 - exp(-5.0 * abs(mirrored.y)));
  float fresnel = 0.05 + 0.75 * pow(1.0 - min(abs(mirrored.y), 1.0), 5.0);
  outgoingLight = mix(outgoingLight * (1.0 + 0.35 * broad.r - 0.3 * storm), reflected, fresnel);
  outgoingLight += 0.3 * sun * pow(max(dot(mirrored, toSun), 0.0), 120.0);
  outgoingLight += storm * (0.55 - 0.4 * night) * smoothstep(0.26, 0.42, fine.g + 0.5 * fine.r + 0.5 * broad.g);`;

/** Turns geometry into lit things. Each stage has its own, as they share its daylight. */
export class Materials {
  readonly swell = swell();
  private readonly spot = softSpot();
  private readonly shared = this.paint();
  /** For the pools of light under lamps. The stage shows it only after dark. */
  readonly lamplight = new MeshBasicMaterial({
    ...this.shining(0xffc27a),
    opacity: 0.42,
    polygonOffset: true,
    polygonOffsetUnits: -8,
  });

  constructor(private readonly daylight: Daylight) {}

  /** Vertex colours, with the `glow` of windows and lamps added after dark. */
  paint(): MeshLambertMaterial {
    const material = new MeshLambertMaterial({ vertexColors: true });
    material.onBeforeCompile = (shader) => {
      shader.uniforms.night = this.daylight.uniforms.night;
      shader.vertexShader = `attribute float glow; varying float vGlow;\n${after(shader.vertexShader, "begin_vertex", "vGlow = glow;")}`;
      const shine =
        "totalEmissiveRadiance += night * vec3(1.0, 0.7, 0.35) * (vGlow < 0.0 ? -vGlow * diffuseColor.rgb : vec3(vGlow));";
      shader.fragmentShader = `uniform float night; varying float vGlow;\n${after(shader.fragmentShader, "emissivemap_fragment", shine)}`;
    };
    return material;
  }

  solid(geometry: BufferGeometry, material = this.shared): Mesh {
    return Object.assign(new Mesh(geometry, material), { castShadow: true, receiveShadow: true });
  }

  /** Flat layers are painted over each other in order, which no depth buffer could separate from afar. */
  flat(geometry: BufferGeometry, layer: number, material = this.paint()): Mesh {
    Object.assign(material, { depthTest: false, depthWrite: false });
    return Object.assign(new Mesh(geometry, material), { receiveShadow: true, renderOrder: layer - 50 });
  }

  /** `wave` is the size of the pattern of ripples. */
  water(color: number, wave: number): MeshLambertMaterial {
    const material = new MeshLambertMaterial({ color });
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, this.daylight.uniforms, {
        swell: { value: this.swell },
        ripple: { value: 1 / wave },
      });
      const declared =
        "uniform vec3 zenith, horizon, sun, toSun; uniform float storm, night, drift, ripple; uniform sampler2D swell;";
      shader.vertexShader = `varying vec3 ground;\n${after(shader.vertexShader, "begin_vertex", "ground = (modelMatrix * vec4(position, 1.0)).xyz;")}`;
      shader.fragmentShader = `varying vec3 ground; ${declared}\n${after(shader.fragmentShader, "envmap_fragment", WATER)}`;
    };
    return material;
  }

  /** A see-through mark that no light or shadow changes. */
  tint(geometry: BufferGeometry, color: number, opacity: number): Mesh {
    const settings = {
      color,
      opacity,
      transparent: true,
      depthWrite: false,
      side: DoubleSide,
      forceSinglePass: true,
    };
    return new Mesh(geometry, new MeshBasicMaterial(settings));
  }

  /** The glare around a light. */
  halo(color: number, size: number): Sprite {
    const sprite = new Sprite(new SpriteMaterial(this.shining(color)));
    sprite.scale.setScalar(size);
    return sprite;
  }

  /** Lamplight on the ground. */
  pools(spots: Spot[], size: number, level: number): Mesh {
    const discs = spots.map(({ x, z }) =>
      new PlaneGeometry(size, size).rotateX(-Math.PI / 2).translate(x, level, z),
    );
    return new Mesh(discs.length > 0 ? mergeGeometries(discs) : undefined, this.lamplight);
  }

  private shining(color: number) {
    return {
      color,
      map: this.spot,
      blending: AdditiveBlending,
      transparent: true,
      depthWrite: false,
      fog: false,
    };
  }
}

function after(source: string, chunk: string, code: string): string {
  return source.replace(`#include <${chunk}>`, `#include <${chunk}>\n${code}`);
}

function softSpot(): DataTexture {
  const pixels = range(32 * 32).flatMap((pixel) => {
    const out = Math.hypot((pixel % 32) - 15.5, Math.floor(pixel / 32) - 15.5) / 15.5;
    return [255, 255, 255, 255 * Math.max(0, 1 - out) ** 2];
  });
  return Object.assign(new DataTexture(new Uint8Array(pixels), 32, 32), {
    magFilter: LinearFilter,
    needsUpdate: true,
  });
}

/** Takes an object out of the scene and frees its geometry. */
export function discard(object: Object3D): void {
  object.removeFromParent();
  object.traverse((part) => part instanceof Mesh && part.geometry.dispose());
}
