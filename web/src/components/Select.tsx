interface Props {
  label: string;
  value: string;
  options: { value: string; label: string }[];
  onChange(value: string): void;
  /** Name it only to screen readers. */
  bare?: boolean;
  disabled?: boolean;
}

export function Select({ label, value, options, onChange, bare, disabled }: Props) {
  return (
    <label class="field">
      {!bare && <span>{label}</span>}
      <select
        aria-label={label}
        value={value}
        disabled={disabled}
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
