/** The dot by which a train is held, on rail's chart and a network's. */
interface Props {
  label: string;
  /** Shown beside it while it has the pointer or the keyboard. */
  text: string;
  x: number;
  y: number;
  /** The room that it has, in pixels from its middle. */
  reach?: number;
  /** When the train leaves, and when it could with no hold. */
  time: number;
  free: number;
  /** Of an arrow key with Shift. */
  stride: number;
  /** Whether the train's next handle lies below this one. */
  down: boolean;
  hold(until: number): void;
  /** Where the left arrow counts from, if the hold is not what keeps the train. */
  held?: number;
  keys?: Record<string, () => void>;
  onPointerDown(event: PointerEvent): void;
  onKeyUp?(): void;
}

export function Handle(props: Props) {
  const { label, text, x, y, reach = 11, time, free, stride, down, hold, held = time } = props;
  const onKeyDown = (event: KeyboardEvent & { currentTarget: SVGGElement }) => {
    const step = event.shiftKey ? stride : 1;
    const { previousElementSibling, nextElementSibling } = event.currentTarget;
    const focus = (onward: boolean) =>
      ((onward ? nextElementSibling : previousElementSibling) as SVGGElement | null)?.focus();
    const action = {
      ArrowRight: () => hold(time + step),
      ArrowLeft: () => hold(held - step),
      ArrowDown: () => focus(down),
      ArrowUp: () => focus(!down),
      Delete: () => hold(free),
      Backspace: () => hold(free),
      ...props.keys,
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  };
  return (
    <g
      class="handle"
      role="slider"
      tabindex={-1}
      aria-label={label}
      aria-valuemin={free}
      aria-valuenow={time}
      aria-valuetext={text}
      transform={`translate(${x} ${y})`}
      onPointerDown={props.onPointerDown}
      onKeyDown={onKeyDown}
      onKeyUp={props.onKeyUp}
    >
      <circle class="reach" r={reach} />
      <circle r={Math.min(0.45 * reach, 4.5)} />
      <text x="9" y="-7">
        {text}
      </text>
    </g>
  );
}

/** Enter on a train gives the keyboard to its first handle. */
export function enterHandles(event: KeyboardEvent & { currentTarget: SVGGElement }): void {
  if (event.key === "Enter")
    event.currentTarget.ownerSVGElement?.querySelector<SVGGElement>(".grip .handle")?.focus();
}
