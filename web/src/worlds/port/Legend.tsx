import { BoxKey, Key } from "../../chart/marks";
import { FLAG } from "./ShipBox";

export function Legend() {
  return (
    <ul class="legend port">
      <BoxKey label="Ship" kind="hull" />
      <BoxKey label="Urgent" kind="hull urgent" />
      <BoxKey label="Overdue" kind="late" />
      <BoxKey label="Planned" kind="slot" />
      <BoxKey label="Wind" kind="wind" />
      <BoxKey label="Closed" kind="closed" />
      <BoxKey label="Wind wait, outage" kind="limited" />
      <Key label="Deadline">
        <path class="deadline" d={FLAG} transform="translate(12 6)" />
      </Key>
      <BoxKey label="Rule break" kind="violation" />
    </ul>
  );
}
