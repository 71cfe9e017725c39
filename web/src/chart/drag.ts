import type { Stage } from "./stage";

// A click wobbles by a pixel or two, and must not become an edit.
const SLACK = 3;

/** Follow a pointer until it is lifted, giving how far it has come in pixels. */
export function drag(start: PointerEvent, stage: Stage, move: (dx: number, dy: number) => void): void {
  if (start.button !== 0) return;
  start.stopPropagation();
  const lifted = new AbortController();
  const onMove = (event: PointerEvent) => {
    if (event.pointerId !== start.pointerId) return;
    const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (!stage.dragging.peek() && Math.hypot(dx, dy) < SLACK) return;
    stage.dragging.value = true;
    move(dx, dy);
  };
  const onEnd = () => {
    lifted.abort();
    if (stage.dragging.peek()) stage.hovered.value = null;
    stage.dragging.value = false;
  };
  addEventListener("pointermove", onMove, { signal: lifted.signal });
  addEventListener("pointerup", onEnd, { signal: lifted.signal });
  addEventListener("pointercancel", onEnd, { signal: lifted.signal });
  // A second finger makes it a pinch.
  addEventListener("pointerdown", onEnd, { signal: lifted.signal, capture: true });
}

/**
 * Handlers that light a thing under the pointer, and select it on a click.
 * Only the selected one is a stop for Tab, which so leads straight to its menus.
 */
export function pickable(stage: Stage, id: string) {
  const hover = (value: string | null) => () => {
    if (!stage.dragging.peek()) stage.hovered.value = value;
  };
  const select = () => {
    if (stage.selection.peek().id !== id) stage.select({ id });
  };
  return {
    role: "button" as const,
    tabindex: stage.selection.value.id === id ? 0 : -1,
    "data-id": id,
    onPointerEnter: hover(id),
    onPointerLeave: hover(null),
    onFocus: select,
  };
}
