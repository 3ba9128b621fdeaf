// Long work on the GPU: one job at a time, as two would spoil each other's timings.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { explain } from "./errors.ts";
import { Notice } from "./parts.tsx";

const Busy = createContext<[boolean, (isBusy: boolean) => void]>([false, () => {}]);

export function JobQueue({ children }: { children: ComponentChildren }) {
  return <Busy.Provider value={useState(false)}>{children}</Busy.Provider>;
}

export type Report = (fraction: number, text: string) => void;
type Work = (signal: AbortSignal, report: Report) => Promise<void>;

export function useJob() {
  const [isBusy, setBusy] = useContext(Busy);
  const [controller, setController] = useState<AbortController>();
  const [progress, setProgress] = useState({ fraction: 0, text: "" });
  const [error, setError] = useState("");

  async function start(work: Work) {
    if (isBusy) return;
    const own = new AbortController();
    setBusy(true);
    setController(own);
    setError("");
    setProgress({ fraction: 0, text: "Starting…" });
    try {
      await work(own.signal, (fraction, text) => {
        if (!own.signal.aborted) setProgress({ fraction, text });
      });
      setProgress({ fraction: 1, text: own.signal.aborted ? "Cancelled" : "Finished" });
    } catch (cause) {
      setProgress({ fraction: 0, text: "" });
      setError(explain(cause));
    }
    setController(undefined);
    setBusy(false);
  }

  function cancel() {
    controller?.abort();
    setProgress({ ...progress, text: "Cancelling…" });
  }

  const isRunning = controller !== undefined;
  return { start, cancel, progress, error, isRunning, mustWait: isBusy && !isRunning };
}

/** The second half of a double click, or Enter held down, would undo what the first half did. */
function ignoreRepeat(event: MouseEvent | KeyboardEvent): void {
  const isRepeat = "key" in event ? event.repeat && event.key === "Enter" : event.detail > 1;
  if (isRepeat) event.preventDefault();
}

/** A form that starts and cancels a job with one button, which so keeps the keyboard's focus. */
export function JobForm(props: {
  job: ReturnType<typeof useJob>;
  label: string;
  work: Work;
  warning?: ComponentChildren;
  children?: ComponentChildren;
}) {
  const { job } = props;
  const submit = (event: Event) => {
    event.preventDefault();
    if (job.isRunning) job.cancel();
    else job.start(props.work);
  };
  return (
    <form class="card" onSubmit={submit}>
      <div class="controls">
        <fieldset disabled={job.isRunning}>{props.children}</fieldset>
        <button
          type="submit"
          class={job.isRunning ? "" : "primary"}
          disabled={job.mustWait}
          onClick={ignoreRepeat}
          onKeyDown={ignoreRepeat}
        >
          {job.isRunning ? "Cancel" : props.label}
        </button>
        <span class="muted" role="status">
          {job.mustWait ? "Another view is using the GPU" : job.progress.text}
        </span>
      </div>
      {props.warning}
      {job.isRunning && <progress aria-label="Progress" value={job.progress.fraction} />}
      {job.error && <Notice isError>{job.error}</Notice>}
    </form>
  );
}
