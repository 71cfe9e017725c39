import type { ScaleLinear } from "d3-scale";
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isMenuTypedIn } from "../components/Select";
import { clamp } from "../format";
import type { Box } from "./marks";
import { type Span, type Stage, within } from "./stage";

export type Scale = ScaleLinear<number, number>;

const LEAST_PIXELS = 44; // across a thing that is brought into view

/** Zoom by pinching, or by the wheel with Ctrl. A plain wheel still scrolls the page. */
export function useZoom(stage: Stage, x: Scale): RefObject<SVGSVGElement | null> {
  const svg = useRef<SVGSVGElement>(null);
  const latest = useRef({ stage, x });
  latest.current = { stage, x };
  useLayoutEffect(() => {
    if (!svg.current) return;
    // Only the change since d3's last event is used, so that two charts can share one window.
    let before = zoomIdentity;
    const behaviour = zoom<SVGSVGElement, unknown>()
      .filter((event) =>
        event.type === "wheel" ? event.ctrlKey || event.metaKey : event.touches?.length > 1,
      )
      .wheelDelta((event) => clamp(-event.deltaY * 0.01, -0.4, 0.4))
      .on("zoom", ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) => {
        const { stage, x } = latest.current;
        const [from = 0, to = 0] = x
          .range()
          .map((pixel) => x.invert(before.applyX(transform.invertX(pixel))));
        before = transform;
        stage.zoom.value = within(stage.span, [from, to]);
      });
    select(svg.current).call(behaviour);
  }, []);
  return svg;
}

/** Bring what is picked away from the chart into view, and give it the keyboard. */
export function useBringing(
  stage: Stage,
  x: Scale,
  svg: RefObject<SVGSVGElement | null>,
  boxOf: (id: string) => Box | undefined,
): void {
  const selection = stage.selection.value;
  const opened = useRef(false);
  useLayoutEffect(() => {
    const { id, violation, bring } = selection;
    const linked = !opened.current && !stage.zoom.peek() && stage.time.peek() === stage.opening;
    opened.current = true;
    const box = id === null ? undefined : boxOf(id);
    const [from = 0, to = 0] = x.domain();
    const centre = (time: number, factor: number) => {
      const half = (to - from) / factor / 2;
      if (factor > 1 || time < from || time > to)
        stage.zoom.value = within(stage.span, [time - half, time + half] satisfies Span);
    };
    if (bring && violation) centre(violation.first, 1);
    else if (box && (bring || linked))
      centre(x.invert(box.x + box.width / 2), Math.max(LEAST_PIXELS / Math.max(box.width, 1), 1));
    if (bring) svg.current?.scrollIntoView({ block: "nearest" });
    if (isMenuTypedIn()) return; // its next key is for the menu too, and must not edit the plan
    // Raising a thing takes the keyboard from it.
    const thing = svg.current?.querySelector<SVGGElement>("[data-id][tabindex='0']");
    if (bring || (!linked && document.activeElement === document.body)) thing?.focus({ preventScroll: true });
  }, [selection]);
}
