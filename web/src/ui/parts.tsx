// Small pieces that the views share.
import type { ComponentChildren } from "preact";

export function Intro({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="intro">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function CardHead({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="card-head">
      <h3>{title}</h3>
      {children}
    </div>
  );
}

/** One bar of a chart, with its label at its end. */
export function Bar(props: { share: number; isBest: boolean; children: ComponentChildren }) {
  return (
    <div class={props.isBest ? "bar best" : "bar"} style={{ "--share": props.share }}>
      <span>{props.children}</span>
    </div>
  );
}

export function Notice(props: {
  isError?: boolean;
  isWarning?: boolean;
  children: ComponentChildren;
}) {
  const { isError, isWarning, children } = props;
  const tone = isError ? "error" : isWarning ? "warning" : "";
  return (
    <p class={`notice ${tone}`} role={isError ? "alert" : undefined}>
      {children}
    </p>
  );
}

/** Why a kernel has no time. A wrong result is a fault, and must not pass for a missing feature. */
export function Untimed({ error, wrong }: { error: string; wrong?: boolean }) {
  if (!wrong) return <p class="muted">Not timed: {error}</p>;
  return (
    <p class="bad">
      <strong>✗ Wrong result:</strong> {error}
    </p>
  );
}

export function Facts({ items }: { items: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(items).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A kernel's name, which may wrap after any of its settings. */
export function KernelName({ kernel }: { kernel: string }) {
  return <code>{kernel.split(/(?<=[,:])/).flatMap((part) => [part, <wbr key={part} />])}</code>;
}

export function DownloadButton(props: { name: string; text: () => string; children: string }) {
  const download = () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([props.text()]));
    link.download = props.name;
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return (
    <button type="button" onClick={download}>
      {props.children}
    </button>
  );
}
