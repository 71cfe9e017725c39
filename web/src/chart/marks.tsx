import type { ComponentChildren } from "preact";
import { classes, signed } from "../format";
import type { Violation } from "../worlds/view";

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

/** How much cheaper the plan gets when the thing in this box is planned anew. */
export function RegretMark({ box, regret }: { box: Box; regret: number }) {
  const text = signed(-regret);
  const width = 7 * text.length + 10;
  return (
    <g class="regret" transform={`translate(${box.x + box.width / 2} ${box.y + box.height / 2})`}>
      <rect x={-width / 2} y="-9" width={width} height="18" rx="9" />
      <text dy="0.35em">{text}</text>
    </g>
  );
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

export function BoxKey({ label, kind }: { label: string; kind: string }) {
  return (
    <Key label={label}>
      <rect class={kind} x="1" y="1" width="20" height="10" rx="2" />
    </Key>
  );
}
