import { useRef } from "preact/hooks";
import type { Stage } from "../chart/stage";

interface Props {
  label: string;
  value: string;
  options: { value: string; label: string }[];
  onChange(value: string): void;
  /** Name it only to screen readers. */
  bare?: boolean;
  disabled?: boolean;
}

const PAUSE_MS = 1000; // after which browsers take typing in a menu to begin anew

let typedIn: EventTarget | null = null;
for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, noteInput, { capture: true });

function noteInput({ type, target }: Event): void {
  typedIn = type === "keydown" ? target : null;
}

/** Whether a menu is being worked by keys. While it is closed, each of them changes its value. */
export function isMenuTypedIn(): boolean {
  return typedIn instanceof HTMLSelectElement && typedIn === document.activeElement;
}

export function Select({ label, value, options, onChange, bare, disabled }: Props) {
  const typed = useRef({ text: "", at: 0 });
  // A browser takes "11" for the second item that begins with 1. A whole value must pick its own.
  const pickTyped = (event: KeyboardEvent) => {
    if (event.key.length > 1 || event.ctrlKey || event.metaKey) return;
    const text = (Date.now() - typed.current.at < PAUSE_MS ? typed.current.text : "") + event.key;
    typed.current = { text, at: Date.now() };
    if (!options.some((option) => option.value === text)) return;
    event.preventDefault();
    onChange(text);
  };
  return (
    <label class="field">
      {!bare && <span>{label}</span>}
      <select
        aria-label={label}
        value={value}
        disabled={disabled}
        onKeyDown={pickTyped}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </label>
  );
}

/** The menu of a chart's trains or ships. */
export function Picker({ label, options, stage }: Pick<Props, "label" | "options"> & { stage: Stage }) {
  return (
    <Select
      bare
      label={label}
      value={options.find(({ value }) => value === stage.selection.value.id)?.value ?? ""}
      options={[{ value: "", label: `Pick a ${label.toLowerCase()}` }, ...options]}
      onChange={(id) => stage.select({ id: id || null, bring: true })}
    />
  );
}
