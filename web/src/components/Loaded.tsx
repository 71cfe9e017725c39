import type { ComponentChildren } from "preact";
import type { Loading } from "../data";

export function Loaded<T>({
  state,
  children,
}: {
  state: Loading<T>;
  children: (data: T) => ComponentChildren;
}) {
  if (state.data !== undefined) return <>{children(state.data)}</>;
  if (state.error) return <Notice title="This could not be loaded">{state.error}</Notice>;
  return <div class="spinner" role="status" aria-label="Loading" />;
}

export function Notice({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="notice" role="status">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}
