// The README's table: a few cases, in Node and in the browser.
import { type Figures, timedIn } from "../results.ts";
import { type Browser, browsers, type Entry, inBrowser, withRole } from "../roster.ts";
import { type Case, isQuantized } from "../suite.ts";
import { cell } from "./cells.ts";
import {
  byCase,
  type Column,
  fastest,
  isFromGpu,
  LEGEND,
  namesOf,
  speed,
  VENDOR,
} from "./columns.ts";

const CASES = ["f32-4096", "f32-1024", "f16-4096", "f16-odd", "q4-1-row", "f32-conv3-56"];

/** Empty unless it has a GPU's figures. */
export function headline(results: Figures): string {
  const cases = results.cases.filter(({ id }) => CASES.includes(id));
  const ours = (item: Case, engine: string) =>
    cell(results, item, engine, (timed) => speed(timed, item));
  const column = (head: string, engine: string, peers: Entry[]): Column[] => {
    const show = (item: Case) => {
      const best = fastest(results, item, namesOf(peers));
      return ours(item, engine) + (best ? ` (${speed(best, item)})` : "");
    };
    return isFromGpu(results, engine) ? [[head, show]] : [];
  };
  const columns = [
    ...(Object.keys(browsers) as Browser[]).flatMap((browser) =>
      column(browsers[browser], `${browser}:wgemm`, inBrowser(browser, "peer")),
    ),
    ...column("Node", "wgemm", withRole("peer")),
  ];
  if (columns.length === 0 || cases.length === 0) return "";
  if (isFromGpu(results, VENDOR)) {
    const note = (item: Case) =>
      isQuantized(item) && timedIn(results, item, VENDOR) ? ", in f16" : "";
    columns.push(["cuBLAS, cuDNN", (item) => ours(item, VENDOR) + note(item)]);
  }
  return `${byCase({ ...results, cases }, columns)}\n\n${LEGEND}`;
}
