import type { ComponentChildren } from "preact";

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
  heads: string[];
  rows: ComponentChildren[][];
  /** How many columns, from the left, are not figures. */
  words?: number;
}

export function Figures({ heads, rows, words = 1 }: FiguresProps) {
  const align = (column: number) => (column < words ? "words" : undefined);
  return (
    <div class="scrolls">
      <table>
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
