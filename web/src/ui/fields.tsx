import { useState } from "preact/hooks";

interface Field<T> {
  label: string;
  value: T;
  onChange(value: T): void;
}

/** Reports only whole numbers in range, and says what it wants while it holds anything else. */
export function NumberField(props: Field<number> & { min?: number; max: number }) {
  const { label, value, onChange, min = 1, max } = props;
  const [invalidText, setInvalidText] = useState<string>();
  const isInvalid = invalidText !== undefined;
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="number"
        inputMode="numeric"
        required
        min={min}
        max={max}
        value={invalidText ?? value}
        aria-invalid={isInvalid}
        onInput={({ currentTarget: input }) => {
          setInvalidText(input.validity.valid ? undefined : input.value);
          if (input.validity.valid) onChange(input.valueAsNumber);
        }}
      />
      {isInvalid && <small role="alert">{`${min} to ${max}`}</small>}
    </label>
  );
}

export function SelectField<T>(props: Field<T> & { options: [value: T, label: string][] }) {
  const { label, value, onChange, options } = props;
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex]?.[0] as T)}
      >
        {options.map(([option, text]) => (
          <option key={text} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
