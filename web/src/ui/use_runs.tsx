// A view's results. Only a run that finishes takes the place of a finished one.
import { useState } from "preact/hooks";

interface Runs<T> {
  finished?: T;
  /** A later run that is under way, or that ended early. */
  partial?: T;
}

export function useRuns<T>() {
  const [runs, setRuns] = useState<Runs<T>>({});
  const [wantsFinished, setWantsFinished] = useState(false);
  return {
    ...runs,
    shown: wantsFinished ? runs.finished : (runs.partial ?? runs.finished),
    setWantsFinished,
    showPartial(partial: T) {
      setRuns(({ finished }) => ({ finished, partial }));
      setWantsFinished(false);
    },
    showFinished(finished: T) {
      setRuns({ finished });
      setWantsFinished(false);
    },
  };
}

/** Switches between a run that ended early and the finished one before it. */
export function RunSwitch<T>(props: { runs: ReturnType<typeof useRuns<T>>; noun: string }) {
  const { finished, partial, shown, setWantsFinished } = props.runs;
  if (!finished || !partial) return null;
  const isFinished = shown === finished;
  return (
    <div class="card run-switch">
      <p>
        {isFinished
          ? `This is the last ${props.noun} that finished.`
          : `This ${props.noun} did not finish. The last one that did is kept.`}
      </p>
      <button type="button" onClick={() => setWantsFinished(!isFinished)}>
        {isFinished ? "Show the partial one" : "Show the finished one"}
      </button>
    </div>
  );
}
