import { BoxKey, Key, LineKey } from "../../chart/marks";
import { CROSS, TURN } from "./TrainLine";

export function Legend() {
  const symbol = (label: string, kind: string, d: string) => (
    <Key label={label}>
      <path class={kind} d={d} transform="translate(14 6) scale(.9)" />
    </Key>
  );
  return (
    <ul class="legend rail">
      <LineKey label="Run, by set" kind="run" />
      <LineKey label="Timetable" kind="timetable" />
      <LineKey label="Hold" kind="hold" />
      {symbol("Short turn", "turn", TURN)}
      {symbol("Cancelled", "cancel", CROSS)}
      <BoxKey label="Single track" kind="single" />
      <BoxKey label="Closed" kind="closed" />
      <BoxKey label="Restricted, late set" kind="limited" />
      <BoxKey label="Rule break" kind="violation" />
    </ul>
  );
}
