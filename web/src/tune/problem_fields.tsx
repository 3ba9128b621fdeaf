// The form for a matmul or a convolution.
import type { FloatType, Layout, Problem } from "wgemm";
import { NumberField, SelectField } from "../ui/fields.tsx";

/** By what a field sets: its label and its largest value. */
const numberFields = {
  matmul: { m: ["M", 65536], n: ["N", 65536], k: ["K", 65536] },
  conv2d: {
    batch: ["Batch", 1024],
    side: ["Image side", 4096],
    inputs: ["Channels in", 8192],
    outputs: ["Channels out", 8192],
    filter: ["Filter side", 31],
    stride: ["Stride", 8],
    groups: ["Groups", 8192],
  },
} as const;

type NumberName = keyof typeof numberFields.matmul | keyof typeof numberFields.conv2d;
export type Form = Record<NumberName, number> & {
  op: keyof typeof numberFields;
  dtype: FloatType;
  layout: Layout;
};

export function defaultForm(isSoftware: boolean): Form {
  const [size, side, channels] = isSoftware ? [128, 28, 16] : [512, 56, 64];
  return {
    ...{ op: "matmul", dtype: "f32", m: size, n: size, k: size },
    ...{ layout: "nchw", batch: 1, side, inputs: channels, outputs: channels },
    ...{ filter: 3, stride: 1, groups: 1 },
  };
}

export function problemOf(form: Form): Problem {
  const { dtype, m, n, k, layout, batch, side, inputs, outputs, filter, stride, groups } = form;
  if (form.op === "matmul") {
    return { op: "matmul", a: { dtype, shape: [m, k] }, b: { dtype, shape: [k, n] } };
  }
  if (inputs % groups !== 0 || outputs % groups !== 0) {
    throw new Error(`${groups} groups do not divide both ${inputs} and ${outputs} channels.`);
  }
  const images = (count: number, channels: number, size: number) => ({
    dtype,
    shape: layout === "nchw" ? [count, channels, size, size] : [count, size, size, channels],
  });
  return {
    op: "conv2d",
    layout,
    a: images(batch, inputs, side),
    b: images(outputs, inputs / groups, filter),
    constantB: true,
    stride: [stride, stride],
    padding: "same-upper",
    groups,
  };
}

export function titleOf(form: Form): string {
  const { dtype, m, n, k, layout, batch, side, inputs, outputs, filter, stride, groups } = form;
  if (form.op === "matmul") return `${dtype} matmul, M × N × K = ${m} × ${n} × ${k}`;
  return [
    `${dtype} ${layout.toUpperCase()} convolution`,
    `${batch} × ${side} × ${side}`,
    `${inputs} to ${outputs} channels`,
    `${filter} × ${filter} filter`,
    ...(stride > 1 ? [`stride ${stride}`] : []),
    ...(groups > 1 ? [`${groups} groups`] : []),
  ].join(", ");
}

export function flopsOf(form: Form): number {
  const { m, n, k, batch, side, inputs, outputs, filter, stride, groups } = form;
  if (form.op === "matmul") return 2 * m * n * k;
  return 2 * batch * Math.ceil(side / stride) ** 2 * outputs * (inputs / groups) * filter ** 2;
}

export function ProblemFields({ form, change }: { form: Form; change(part: Partial<Form>): void }) {
  return (
    <>
      <SelectField<Form["op"]>
        label="Operation"
        options={[
          ["matmul", "Matmul"],
          ["conv2d", "Convolution"],
        ]}
        value={form.op}
        onChange={(op) => change({ op })}
      />
      <SelectField<FloatType>
        label="Type"
        options={[
          ["f32", "f32"],
          ["f16", "f16"],
        ]}
        value={form.dtype}
        onChange={(dtype) => change({ dtype })}
      />
      {form.op === "conv2d" && (
        <SelectField<Layout>
          label="Layout"
          options={[
            ["nchw", "NCHW"],
            ["nhwc", "NHWC"],
          ]}
          value={form.layout}
          onChange={(layout) => change({ layout })}
        />
      )}
      {Object.entries(numberFields[form.op]).map(([name, [label, max]]) => (
        <NumberField
          key={name}
          label={label}
          max={max}
          value={form[name as NumberName]}
          onChange={(value) => change({ [name]: value })}
        />
      ))}
    </>
  );
}
