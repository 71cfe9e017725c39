import type { WorldView } from "./view";

const modules = import.meta.glob<WorldView>("./*/index.ts", { eager: true, import: "view" });

/** A world with no module is still played: by its prompt, the JSON pane and the list of violations. */
const plain: WorldView = {
  firstDraft: () => [],
  describe: (_task, _verdict, id) => ({ label: id, note: "" }),
  blamed: () => [],
};

export function viewOf(world: string): WorldView {
  return modules[`./${world}/index.ts`] ?? plain;
}
