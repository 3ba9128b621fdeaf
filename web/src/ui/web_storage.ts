// Web storage, which a browser may forbid or find full. The page then only forgets.

type Area = "localStorage" | "sessionStorage";

export function recall(area: Area, key: string): string | undefined {
  try {
    return window[area].getItem(`wgemm-${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Without a text it forgets the key. */
export function remember(area: Area, key: string, text?: string): void {
  try {
    // First, so that a failed write does not leave an older text to be taken for this one.
    window[area].removeItem(`wgemm-${key}`);
    if (text !== undefined) window[area].setItem(`wgemm-${key}`, text);
  } catch {}
}
