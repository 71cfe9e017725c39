import { Select } from "../../components/Select";
import type { Order, RailTask, RailVerdict, Run } from "../../generated/rail";
import type { ChartProps, Editing } from "../view";
import { giveOrder, orderOf, stretch } from "./orders";

export function Tools({
  task,
  verdict,
  stage,
  editing,
}: ChartProps<RailTask, RailVerdict> & { editing: Editing }) {
  const run = task.runs.find(({ id }) => id === stage.selected.value);
  const trains = task.runs.map(({ id, route }) => ({
    value: id,
    label: `${id}  ${route[0]} → ${route.at(-1)}`,
  }));
  return (
    <>
      <Select
        bare
        label="Train"
        value={run?.id ?? ""}
        options={[
          { value: "", label: "Pick a train" },
          ...trains.sort((a, b) => a.value.localeCompare(b.value)),
        ]}
        onChange={(id) => {
          stage.selected.value = id || null;
        }}
      />
      {run ? (
        <Menus task={task} run={run} order={orderOf(task, run, verdict, editing)} editing={editing} />
      ) : (
        <span class="hint">Drag a departure to hold a train. Pick one to turn or cancel it.</span>
      )}
    </>
  );
}

function Menus({ task, run, order, editing }: { task: RailTask; run: Run; order: Order; editing: Editing }) {
  const give = (change: Partial<Order>) => giveOrder(editing, run, { ...order, ...change });
  const [from, to] = stretch(run, order);
  const moving = run.fixed_arr !== null;
  const options = (codes: string[]) =>
    codes.flatMap((code) =>
      task.network.points
        .filter((point) => point.code === code && point.turn)
        .map(({ name }) => ({ value: code, label: name })),
    );
  const own = (code?: string) => ({
    value: "",
    label: task.network.points.find((point) => point.code === code)?.name ?? "",
  });
  const given = order.cancel || order.origin || order.to || Object.keys(order.hold).length > 0;
  return (
    <>
      <Select
        label="From"
        value={from > run.fixed_to ? (order.origin ?? "") : ""}
        options={[own(run.route[0]), ...options(run.route.slice(1, to))]}
        disabled={moving || order.cancel}
        onChange={(code) => give({ origin: code || null })}
      />
      <Select
        label="To"
        value={to < run.route.length - 1 ? (order.to ?? "") : ""}
        options={[...options(run.route.slice(moving ? from : from + 1, -1)), own(run.route.at(-1))]}
        disabled={order.cancel}
        onChange={(code) => give({ to: code || null })}
      />
      <button
        type="button"
        class="button"
        aria-pressed={order.cancel}
        disabled={moving && !order.cancel}
        onClick={() => give({ cancel: !order.cancel })}
      >
        Cancel train
      </button>
      <button
        type="button"
        class="button quiet"
        disabled={!given}
        onClick={() => give({ cancel: false, origin: null, to: null, hold: {} })}
      >
        Clear orders
      </button>
    </>
  );
}
