import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Violation } from "../worlds/view";

/** Follows the mouse while that is over its parent. Compare also lights things from elsewhere. */
export function Tooltip({ broken = [], children }: { broken?: Violation[]; children: ComponentChildren }) {
  const tip = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  useLayoutEffect(() => {
    const parent = tip.current?.parentElement;
    const wanted = new AbortController();
    const follow = ({ clientX, clientY, pointerType }: PointerEvent) => {
      const side = clientX > innerWidth / 2 ? "-100% - 16px" : "16px";
      tip.current?.style.setProperty("translate", `calc(${clientX}px + ${side}) ${clientY + 16}px`);
      setNear(pointerType !== "touch");
    };
    parent?.addEventListener("pointermove", follow, wanted);
    parent?.addEventListener("pointerleave", () => setNear(false), wanted);
    return () => wanted.abort();
  }, []);
  return (
    <div ref={tip} class="tooltip" hidden={!children || !near}>
      {children}
      {broken.slice(0, 3).map(({ text }) => (
        <p key={text} class="error">
          {text}
        </p>
      ))}
    </div>
  );
}
