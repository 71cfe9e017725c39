import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Violation } from "../worlds/view";

/** Follows the mouse over its parent, while it has something to say. */
export function Tooltip({ broken = [], children }: { broken?: Violation[]; children: ComponentChildren }) {
  const tip = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const parent = tip.current?.parentElement;
    const follow = ({ clientX, clientY }: PointerEvent) => {
      const side = clientX > innerWidth / 2 ? "-100% - 16px" : "16px";
      tip.current?.style.setProperty("translate", `calc(${clientX}px + ${side}) ${clientY + 16}px`);
    };
    parent?.addEventListener("pointermove", follow);
    return () => parent?.removeEventListener("pointermove", follow);
  }, []);
  return (
    <div ref={tip} class="tooltip" hidden={!children}>
      {children}
      {broken.slice(0, 3).map(({ text }) => (
        <p key={text} class="error">
          {text}
        </p>
      ))}
    </div>
  );
}
