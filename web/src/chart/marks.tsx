import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes, signed } from "../format";
import type { Regrets, Violation } from "../worlds/view";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The box between two corners, grown about its middle to be at least `least` pixels each way. */
export function between(x0: number, y0: number, x1: number, y1: number, least = 0): Box {
  const [width, height] = [Math.max(Math.abs(x1 - x0), least), Math.max(Math.abs(y1 - y0), least)];
  return { x: (x0 + x1 - width) / 2, y: (y0 + y1 - height) / 2, width, height };
}

export function contains(box: Box, x: number, y: number): boolean {
  return box.x <= x && x <= box.x + box.width && box.y <= y && y <= box.y + box.height;
}

/** A violation, where it happens. */
export interface Break {
  violation: Violation;
  blamed: string[];
  box: Box;
}

export function Breaks({ breaks, picked }: { breaks: Break[]; picked?: Violation }) {
  return (
    <g>
      {breaks.map(({ violation: { text }, box }, index) => (
        <rect
          key={index}
          class={classes({ violation: true, picked: text === picked?.text })}
          {...box}
          rx="4"
          aria-label={text}
        />
      ))}
    </g>
  );
}

// Where a badge may go from the middle of its box, in halves of its own size, the nearest first.
const ASIDE = [0, 1, -1, 2, -2, 3, -3]
  .flatMap((dy) => [0, 1, -1, 2, -2].map((dx) => [dx, dy] as const))
  .sort((a, b) => Math.hypot(2 * a[0], a[1]) - Math.hypot(2 * b[0], b[1]));

/** How much cheaper the plan gets when a thing is planned anew. Advice names ids, so no badge covers one. */
export function RegretMarks({ regrets, boxOf }: { regrets: Regrets; boxOf(id: string): Box | undefined }) {
  const layer = useRef<SVGGElement>(null);
  useLayoutEffect(() => {
    const ids = layer.current?.ownerSVGElement?.querySelectorAll(".id, .number") ?? [];
    const taken = [...ids].map((id) => id.getBoundingClientRect());
    for (const badge of layer.current?.querySelectorAll(".regret") ?? []) stepAside(badge, taken);
  });
  return (
    <g ref={layer}>
      {[...regrets].map(([id, regret]) => {
        const [box, text] = [boxOf(id), signed(-regret)];
        const width = 7 * text.length + 10;
        return (
          box && (
            <g key={id} transform={`translate(${box.x + box.width / 2} ${box.y + box.height / 2})`}>
              <g class="regret">
                <rect x={-width / 2} y="-9" width={width} height="18" rx="9" />
                <text dy="0.35em">{text}</text>
              </g>
            </g>
          )
        );
      })}
    </g>
  );
}

/** Move a badge to the nearest free place, and take that. */
function stepAside(badge: Element, taken: DOMRect[]): void {
  badge.removeAttribute("transform");
  const { x, y, width, height } = badge.getBoundingClientRect();
  const places = ASIDE.map(
    ([dx, dy]) => new DOMRect(x + (dx * width) / 2, y + (dy * height) / 2, width, height),
  );
  const meet = (a: DOMRect, b: DOMRect) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const free = places.find((place) => !taken.some((other) => meet(place, other)));
  if (!free) return;
  badge.setAttribute("transform", `translate(${free.x - x} ${free.y - y})`);
  taken.push(free);
}

export function Hatches() {
  return (
    <defs>
      {["closed", "limited"].map((kind) => (
        <pattern
          key={kind}
          id={`hatch-${kind}`}
          width="6"
          height="6"
          patternUnits="userSpaceOnUse"
          patternTransform="rotate(45)"
        >
          <rect width="6" height="6" />
          <line x1="3" x2="3" y2="6" />
        </pattern>
      ))}
    </defs>
  );
}

/** An item of a legend. Its children draw a sample, 22 by 12, with the chart's own classes. */
export function Key({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <li>
      <svg width="22" height="12" aria-hidden="true">
        {children}
      </svg>
      {label}
    </li>
  );
}

export function LineKey({ label, kind }: { label: string; kind: string }) {
  return (
    <Key label={label}>
      <path class={kind} d="M3 6H19" />
    </Key>
  );
}

export function BoxKey({ label, kind }: { label: string; kind: string }) {
  return (
    <Key label={label}>
      <rect class={kind} x="1" y="1" width="20" height="10" rx="2" />
    </Key>
  );
}
