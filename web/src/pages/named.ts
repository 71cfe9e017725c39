/** The plans that `replan view` offers by name, beside the draft. Showing one leaves the draft as it is. */
import { apiPath, type Loading, useJson } from "../data";
import { type Entry, planText } from "../editor/entries";
import { capital } from "../format";
import type { TaskProps } from "./TaskFrame";

export function planLabel({ page }: TaskProps, name: string): string {
  return name === "optimum" && page.row.best_known ? "Best known" : capital(name || "your draft");
}

export function planOptions(props: TaskProps): { value: string; label: string }[] {
  return ["", ...props.world.plans].map((value) => ({ value, label: planLabel(props, value) }));
}

/** The text of the plan of this name, or with no name the draft's. */
export function usePlanText({ world, page }: TaskProps, name: string, draft: string): Loading<string> {
  const { data, error } = useJson<Entry[]>(name ? apiPath("plan", world.name, name, page.row.id) : null);
  return name ? { data: data && planText(data), error } : { data: draft };
}
