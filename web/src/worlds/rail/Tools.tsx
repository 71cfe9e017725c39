import { Picker, Select } from "../../components/Select";
import type { Order, RailTask, RailVerdict, Run } from "../../generated/rail";
import type { ChartProps } from "../view";
import { fixed, giveOrder, isFor, noOrder, orderOf, stretch } from "./orders";

export function Tools({ task, verdict, stage, editing }: ChartProps<RailTask, RailVerdict>) {
  const run = task.runs.find(({ id }) => id === stage.selection.value.id);
  const order = run && orderOf(task, run, verdict, editing);
  const past = run && fixed(task, run);
  const open = editing && order && !past?.over;
  const give = (change: Partial<Order>) => open && giveOrder(editing, run, { ...order, ...change });
  const [from, to] = run && order ? ends(task, run, order) : [];
  const given = editing?.entries.some((entry) => run && isFor(run)(entry));
  const trains = task.runs
    .map(({ id, route }) => ({ value: id, label: `${id}  ${route[0]} → ${route.at(-1)}` }))
    .sort((a, b) => a.value.localeCompare(b.value));
  return (
    <>
      <Picker label="Train" options={trains} stage={stage} />
      <Select
        label="From"
        value={from?.value ?? ""}
        options={from?.options ?? []}
        disabled={!open || past?.started || order.cancel}
        onChange={(code) => give({ origin: code || null })}
      />
      <Select
        label="To"
        value={to?.value ?? ""}
        options={to?.options ?? []}
        disabled={!open || order.cancel}
        onChange={(code) => give({ to: code || null })}
      />
      <button
        type="button"
        class="button"
        aria-pressed={order?.cancel ?? false}
        disabled={!open || (past?.started && !order.cancel)}
        onClick={() => give({ cancel: !order?.cancel })}
      >
        Cancel train
      </button>
      <button
        type="button"
        class="button quiet"
        disabled={!open || !given}
        onClick={() => open && giveOrder(editing, run, noOrder(run))}
      >
        Clear orders
      </button>
    </>
  );
}

/** The menus of where a run may start and end. Its own end has the value "". */
function ends(task: RailTask, run: Run, order: Order) {
  const [from, to] = stretch(run, order);
  const { started, ahead } = fixed(task, run);
  const pointOf = (code?: string | null) => task.network.points.find((point) => point.code === code);
  const own = (code?: string) => ({ value: "", label: pointOf(code)?.name ?? "" });
  const turns = (codes: string[], chosen: string | null) =>
    [...new Set([...codes.filter((code) => pointOf(code)?.turn), ...(chosen ? [chosen] : [])])].map(
      (code) => ({
        value: code,
        label: pointOf(code)?.name ?? code,
      }),
    );
  const origin = from > run.fixed_to ? order.origin : null;
  const end = to < run.route.length - 1 ? order.to : null;
  return [
    { value: origin ?? "", options: [own(run.route[0]), ...turns(run.route.slice(1, to), origin)] },
    {
      value: end ?? "",
      options: [...turns(run.route.slice(started ? ahead : from + 1, -1), end), own(run.route.at(-1))],
    },
  ];
}
