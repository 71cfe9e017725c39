import { Picker, Select } from "../../components/Select";
import type { NetworkTask, NetworkVerdict } from "../../generated/network";
import type { ChartProps } from "../view";
import { labelOf } from "./About";
import { networkOf } from "./network";
import { alternatives, giveOrder, isFor, ofEntries, orderOf, withTrack } from "./orders";

export function Tools({ task, stage, editing }: ChartProps<NetworkTask, NetworkVerdict>) {
  const { fleet } = networkOf(task);
  const train = fleet.find(({ name }) => name === stage.selection.value.id);
  const draft = ofEntries(editing);
  const order = train && draft && orderOf(train, draft.entries);
  const choices = (order ? alternatives(order) : []).map((choice) => ({
    ...choice,
    label: `${choice.other.name} for ${choice.taken.name}`,
  }));
  const trains = fleet.map(({ name, operations }) => ({
    value: name,
    label: task.names ? `${name}  ${operations[0]?.name} → ${operations.at(-1)?.name}` : labelOf(task, name),
  }));
  const send = (value: string) => {
    const choice = choices.find(({ label }) => label === value);
    if (order && choice) giveOrder(draft, train, withTrack(train, order, choice.taken, choice.other));
  };
  return (
    <>
      <Picker label="Train" options={trains} stage={stage} />
      <Select
        bare
        label="Track"
        value=""
        options={[
          { value: "", label: "Change track" },
          ...choices.map(({ label }) => ({ value: label, label })),
        ]}
        disabled={!choices.length}
        onChange={send}
      />
      <button
        type="button"
        class="button quiet"
        disabled={!train || !draft?.entries.some(isFor(train))}
        onClick={() => train && draft?.change(draft.entries.filter((entry) => !isFor(train)(entry)))}
      >
        Clear orders
      </button>
    </>
  );
}
