import { BoxKey, Key } from "../../chart/marks";

export function Legend() {
  const line = (label: string, kind: string) => (
    <Key label={label}>
      <path class={kind} d="M2 6H20" />
    </Key>
  );
  return (
    <ul class="legend network">
      {line("On a track", "has")}
      {line("Waits on it", "wait")}
      {line("Waits outside", "outside")}
      {line("Also has", "also")}
      {line("Release time", "release")}
      <BoxKey label="Closed" kind="closed" />
      <BoxKey label="Rule break" kind="violation" />
    </ul>
  );
}
