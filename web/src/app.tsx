import { useEffect, useState } from "preact/hooks";
import { AdapterPanel } from "./adapter/panel.tsx";
import { type Gpu, useGpu } from "./adapter/use_gpu.ts";
import { Check, KeptReports } from "./check/check.tsx";
import { Explore } from "./explore/explore.tsx";
import { Sweep } from "./sweep/sweep.tsx";
import { Tune } from "./tune/tune.tsx";
import { ThemeButton } from "./ui/theme_button.tsx";
import { JobQueue } from "./ui/use_job.tsx";

const views = [
  { hash: "#explore", title: "Explore", View: Explore },
  { hash: "#sweep", title: "Sweep", View: Sweep },
  { hash: "#tune", title: "Tune", View: Tune },
  { hash: "#check", title: "Check", View: Check },
];

function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash;
}

/** All views stay mounted, so that a job and its results outlive a visit to another. */
function Views({ gpu }: { gpu: Gpu }) {
  const hash = useHash();
  const current = views.find((view) => view.hash === hash) ?? views[0];
  return (
    <JobQueue>
      <nav class="tabs" aria-label="Views">
        {views.map((view) => (
          <a key={view.hash} href={view.hash} aria-current={view === current && "page"}>
            {view.title}
          </a>
        ))}
      </nav>
      {views.map((view) => (
        <section key={view.hash} class="view" aria-label={view.title} hidden={view !== current}>
          <view.View gpu={gpu} />
        </section>
      ))}
    </JobQueue>
  );
}

export function App() {
  const state = useGpu();
  return (
    <div class="page">
      <header class="masthead">
        <img src="icon.svg" alt="" width="32" height="32" />
        <h1>wgemm</h1>
        <p>Matmul, convolution and attention for WebGPU, running on your GPU</p>
        <ThemeButton />
      </header>
      <main>
        <AdapterPanel state={state} />
        {"gpu" in state ? <Views gpu={state.gpu} /> : state.status !== "opening" && <KeptReports />}
      </main>
      <footer>
        Everything here is computed in your browser. Nothing is sent anywhere.{" "}
        <a href="licenses.txt">Licenses</a>
      </footer>
    </div>
  );
}
