import type { ComponentChildren } from "preact";
import type { Interval } from "../generated/board";

export function Cautions({ said }: { said: string[] }) {
  return (
    <>
      {said.map((sentence) => (
        <p key={sentence} class="caution">
          {sentence}
        </p>
      ))}
    </>
  );
}

export function Card({
  title,
  note,
  children,
}: {
  title: string;
  note?: string;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={title}>
      <h2 class="card-head">
        {title} {note && <span class="muted">{note}</span>}
      </h2>
      {children}
    </section>
  );
}

interface FiguresProps {
  label?: string;
  heads: string[];
  rows: ComponentChildren[][];
  /** How many columns, from the left, are not figures. */
  words?: number;
}

export function Figures({ label, heads, rows, words = 1 }: FiguresProps) {
  const align = (column: number) => (column < words ? "words" : undefined);
  return (
    <div class="scrolls">
      <table aria-label={label}>
        <thead>
          <tr>
            {heads.map((head, column) => (
              <th key={column} class={align(column)}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column} class={align(column)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A mean on a scale from 0 to 1, with its interval as a whisker. */
export function Bar({ mean, interval }: { mean: number | null; interval?: Interval | null }) {
  const percent = (value: number) => `${value * 100}%`;
  return (
    <div class="mean-bar" aria-hidden="true">
      <b style={{ width: percent(mean ?? 0) }} />
      {interval && (
        <i style={{ left: percent(interval.low), width: percent(interval.high - interval.low) }} />
      )}
    </div>
  );
}
