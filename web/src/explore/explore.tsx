import { useEffect, useRef, useState } from "preact/hooks";
import type { Gpu } from "../adapter/use_gpu.ts";
import { explain } from "../ui/errors.ts";
import { NumberField, SelectField } from "../ui/fields.tsx";
import { Intro, Notice } from "../ui/parts.tsx";
import { Diagram } from "./diagram.tsx";
import { multiply, type Product, type Sizes } from "./product.ts";
import { Readout } from "./readout.tsx";
import { usePick } from "./use_pick.ts";

const MAX_SIZE = 128;

const kernels: [string, string][] = [
  ["naive:tile=4x4", "4×4, one output a thread"],
  ["naive:tile=8x8", "8×8, one output a thread"],
  ["tiled:tile=16x32x8,block=2x4", "16×32, 2×4 a thread"],
  ["tiled:tile=32x32x8,block=4x4", "32×32, 4×4 a thread"],
  ["tiled:tile=64x64x8,block=4x4", "64×64, 4×4 a thread"],
];

function useProduct({ context }: Gpu, sizes: Sizes, kernel: string) {
  const [state, setState] = useState<{ product?: Product; error?: string }>({});
  // One at a time, so that a key held down does not compile a shader for each size on its way.
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    queue.current = queue.current.then(async () => {
      if (!isWanted) return;
      try {
        setState({ product: await multiply(context, sizes, kernel) });
      } catch (error) {
        setState(({ product }) => ({ product, error: explain(error) }));
      }
    });
    return () => {
      isWanted = false;
    };
  }, [context, sizes, kernel]);
  return state;
}

export function Explore({ gpu }: { gpu: Gpu }) {
  const [sizes, setSizes] = useState<Sizes>({ m: 8, n: 10, k: 5 });
  const [kernel, setKernel] = useState("naive:tile=4x4");
  const { product, error } = useProduct(gpu, sizes, kernel);
  const pick = usePick(product ?? sizes);
  return (
    <>
      <Intro title="Where an output comes from">
        C = A × B, multiplied on your GPU. Point at an output, or use the arrow keys, to see the row
        and the column that make it, and the tile that its workgroup computes.
      </Intro>
      <div class="card controls">
        {(["m", "n", "k"] as const).map((name) => (
          <NumberField
            key={name}
            label={name.toUpperCase()}
            max={MAX_SIZE}
            value={sizes[name]}
            onChange={(size) => setSizes((others) => ({ ...others, [name]: size }))}
          />
        ))}
        <SelectField label="Tile" options={kernels} value={kernel} onChange={setKernel} />
        <button type="button" onClick={() => setSizes({ ...sizes })}>
          New numbers
        </button>
      </div>
      {error && <Notice isError>{error}</Notice>}
      {product && (
        <div class="explore">
          <Diagram product={product} pick={pick} />
          <Readout product={product} cell={pick.cell} />
        </div>
      )}
    </>
  );
}
