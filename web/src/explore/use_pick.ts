// The output that Explore shows, which the pointer and the keyboard both move.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Cell, Sizes } from "./product.ts";

const steps: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
  PageUp: [-Infinity, 0],
  PageDown: [Infinity, 0],
};

function clamp({ row, column }: Cell, { m, n }: Sizes): Cell {
  return {
    row: Math.max(0, Math.min(m - 1, Math.floor(row))),
    column: Math.max(0, Math.min(n - 1, Math.floor(column))),
  };
}

function isSame(one: Cell, other: Cell): boolean {
  return one.row === other.row && one.column === other.column;
}

export type OutputPick = ReturnType<typeof usePick>;

export function usePick(sizes: Sizes) {
  const [wanted, setWanted] = useState<Cell>({ row: 2, column: 5 });
  const [isHeld, setHeld] = useState(false);
  const diagram = useRef<SVGSVGElement>(null);
  /** The pointer has moved over the diagram since a field was last used. */
  const isPointing = useRef(false);
  const cell = clamp(wanted, sizes);

  function step(event: KeyboardEvent) {
    const isShowing = diagram.current?.getClientRects().length;
    if (!isShowing || event.altKey || event.metaKey || event.ctrlKey) return;
    if (event.key === "Escape") setHeld(false);
    const by = steps[event.key];
    if (!by) return;
    const target = event.target as Element;
    const hasFocus = target === diagram.current;
    const isInField = target.matches("input, select");
    // Elsewhere only the arrows are taken, and from a field only while the visitor points here.
    if (!hasFocus && (!event.key.startsWith("Arrow") || (isInField && !isPointing.current))) return;
    const next = clamp({ row: cell.row + by[0], column: cell.column + by[1] }, sizes);
    // At the matrix's edge, the arrows go back to scrolling the page.
    if (hasFocus || isInField || !isSame(next, cell)) event.preventDefault();
    setWanted(next);
  }

  function leave() {
    isPointing.current = false;
  }

  useLayoutEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    addEventListener("keydown", step, { signal });
    for (const type of ["focusin", "input"]) addEventListener(type, leave, { signal });
    return () => listening.abort();
  });

  return {
    cell,
    isHeld,
    diagram,
    leave,
    hover(over: Cell, isDragging: boolean) {
      isPointing.current = true;
      if (!isHeld || isDragging) setWanted(clamp(over, sizes));
    },
    press(over: Cell) {
      const next = clamp(over, sizes);
      setHeld(!(isHeld && isSame(next, cell)));
      setWanted(next);
    },
  };
}
