const PATHS = {
  play: "M7 4.5v11l9-5.5z",
  pause: "M6.5 4.5v11M13.5 4.5v11",
  undo: "M7.5 4.5 4 8l3.5 3.5M4 8h8a4 4 0 0 1 0 8H9",
  redo: "M12.5 4.5 16 8l-3.5 3.5M16 8H8a4 4 0 0 0 0 8h3",
  plus: "M10 5v10M5 10h10",
  minus: "M5 10h10",
  fit: "M3.5 5v10M16.5 5v10M6.5 10h7M8.5 8l-2 2 2 2M11.5 8l2 2-2 2",
  enlarge: "M11.5 4H16v4.5M16 4l-4.5 4.5M8.5 16H4v-4.5M4 16l4.5-4.5",
  shrink: "M16 8.5h-4.5V4M16 4l-4.5 4.5M4 11.5h4.5V16M4 16l4.5-4.5",
  theme: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM10 3v14M10 7l4.5-2.2M10 10.5l6.5-3M10 14l6.8-3",
};

type Name = keyof typeof PATHS;

export function Icon({ name }: { name: Name }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

/** Disabled without `onClick`. */
export function IconButton({ icon, label, onClick }: { icon: Name; label: string; onClick?: () => void }) {
  return (
    <button
      type="button"
      class="button quiet"
      aria-label={label}
      title={label}
      disabled={!onClick}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
