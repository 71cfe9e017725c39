import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";

interface Props {
  title?: string;
  /** The browser tab's, if that is another. */
  tab?: string;
  facts: ComponentChildren;
  children?: ComponentChildren;
}

export function Heading({ title, tab = title, facts, children }: Props) {
  useEffect(() => {
    document.title = `${tab} · replan`;
    return () => {
      document.title = "replan";
    };
  }, [tab]);
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        <p class="facts">{facts}</p>
      </div>
      <div class="actions">{children}</div>
    </div>
  );
}
