import { useState } from "preact/hooks";

interface Field<T> {
  label: string;
  value: T;
  onChange(value: T): void;
}

/**
 * Reports only whole numbers in range, and says what it wants while it holds anything else. `value`
 * is only its first: writing to a field while the visitor types would move the caret.
 */
export function NumberField(props: Field<number> & { min?: number; max: number }) {
  const { label, onChange, min = 1, max } = props;
  const [first] = useState(props.value);
  const [complaint, setComplaint] = useState("");
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="number"
        inputMode="numeric"
        required
        min={min}
        max={max}
        defaultValue={first}
        aria-invalid={complaint !== ""}
        onInput={({ currentTarget: { validity, valueAsNumber } }) => {
          const wanted = validity.stepMismatch ? "Whole numbers" : `${min} to ${max}`;
          setComplaint(validity.valid ? "" : wanted);
          if (validity.valid) onChange(valueAsNumber);
        }}
      />
      {complaint && <small role="alert">{complaint}</small>}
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
