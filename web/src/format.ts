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

/** Three decimals, as `replan eval` prints them: an exact half goes to the even digit. */
export function reward(value: number): string {
  const halfAboveEven = Number.isInteger(value * 16) && (value * 1000) % 2 === 0.5;
  return (halfAboveEven ? value - 0.0005 : value).toFixed(3);
}

/** A name from the code as words: `crane_pool` is "crane pool". */
export function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

export function worded(name: string): string {
  return capital(spaced(name));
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
