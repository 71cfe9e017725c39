import type { ComponentChildren } from "preact";
import { type Loading, overdue } from "../data";

export function Loaded<T>({
  state,
  children,
}: {
  state: Loading<T>;
  children: (data: T) => ComponentChildren;
}) {
  if (state.data !== undefined) return <>{children(state.data)}</>;
  if (!state.error) return <div class="spinner" role="status" aria-label="Loading" />;
  return (
    <Notice title="This could not be loaded">
      {state.error}{" "}
      <button type="button" class="button" onClick={() => location.reload()}>
        Reload
      </button>
    </Notice>
  );
}

export function Overdue() {
  if (!overdue.value) return null;
  return (
    <p class="overdue" role="alert">
      The server has not answered yet. It may be busy, or stuck. This page goes on waiting.
    </p>
  );
}

export function Notice({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="notice" role="status">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}
