export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function count(n: number, noun: string): string {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function number(n: number): string {
  return n.toLocaleString("en-GB");
}

export function signed(n: number): string {
  return `${n > 0 ? "+" : n < 0 ? "−" : ""}${number(Math.abs(n))}`;
}

/** Three decimals, rounded down: only the optimum may read 1.000, and no illegal plan 0.200. */
export function reward(value: number): string {
  return (Math.floor(value * 1000 + 1e-9) / 1000).toFixed(3);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** The text, cut to fit about `width` pixels of a chart's label type. */
export function fitted(text: string, width: number, charWidth = 6.4): string {
  const most = Math.floor(width / charWidth);
  return text.length <= most ? text : most < 3 ? "" : `${text.slice(0, most - 1).trimEnd()}…`;
}

export function classes(flags: Record<string, unknown>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}
