import type { ComponentChildren } from "preact";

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

export function ViolationMark({ box, text }: { box: Box; text: string }) {
  return <rect class="violation" {...box} rx="4" aria-label={text} />;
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
