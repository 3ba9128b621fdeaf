import Prism from "prismjs";
import "prismjs/components/prism-wgsl.js";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Plan, Shader, Tuned } from "wgemm";
import { formatNumber, formatSeconds } from "../ui/format.ts";
import { CardHead, Facts, KernelName } from "../ui/parts.tsx";

export interface Outcome {
  tuned: Tuned;
  plan: Plan;
}

/** From Prism's tokens, so that no text is ever parsed as HTML. */
function highlight(tokens: Prism.TokenStream): ComponentChildren {
  if (typeof tokens === "string") return tokens;
  if (Array.isArray(tokens)) return tokens.map(highlight);
  const isPlain = tokens.type === "punctuation" || tokens.type === "operator";
  const content = highlight(tokens.content);
  return isPlain ? content : <span class={tokens.type}>{content}</span>;
}

function Source({ shader: { label, source } }: { shader: Shader }) {
  // An unrolled kernel has thousands of lines, so it is coloured only on request.
  const [isOpen, setOpen] = useState(false);
  const code = useMemo(
    () => isOpen && highlight(Prism.tokenize(source.trim(), Prism.languages.wgsl as Prism.Grammar)),
    [isOpen, source],
  );
  return (
    <details class="source" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        Read the WGSL of {label.split(":")[0]}{" "}
        <span class="muted">{source.split("\n").length} lines</span>
      </summary>
      <pre tabindex={0}>
        <code>{code}</code>
      </pre>
    </details>
  );
}

export function Winner({ title, tuned: { entry, flops }, plan }: Outcome & { title: string }) {
  const { kernel, seconds, defaultKernel, defaultSeconds } = entry;
  const shaders = new Set(plan.run.dispatches.map(({ shader }) => plan.shaders[shader] as Shader));
  const gain = defaultSeconds ? `${formatNumber(defaultSeconds / seconds)}× as fast` : "–";
  return (
    <div class="card winner">
      <CardHead title={`The winner for ${title}`} />
      <p>
        <KernelName kernel={kernel} />
      </p>
      <Facts
        items={{
          Time: formatSeconds(seconds),
          Speed: `${formatNumber(flops / seconds / 1e9)} GFLOP/s`,
          "Against the default": kernel === defaultKernel ? "It is the default" : gain,
        }}
      />
      {[...shaders].map((shader) => (
        <Source key={shader.label} shader={shader} />
      ))}
    </div>
  );
}
