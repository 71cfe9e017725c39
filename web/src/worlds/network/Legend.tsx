import { BoxKey, LineKey } from "../../chart/marks";

export function Legend() {
  return (
    <ul class="legend network">
      <LineKey label="On a track" kind="has" />
      <LineKey label="Waits on it" kind="wait" />
      <LineKey label="Waits outside" kind="outside" />
      <LineKey label="Also has" kind="also" />
      <LineKey label="Release time" kind="release" />
      <BoxKey label="Closed" kind="closed" />
      <BoxKey label="Rule break" kind="violation" />
    </ul>
  );
}
