import { useLayoutEffect, useState } from "preact/hooks";

/** The page follows the system's theme, or with this button the other one. */
export function ThemeButton() {
  const [isSwapped, setSwapped] = useState(false);
  useLayoutEffect(() => {
    document.documentElement.classList.toggle("other-theme", isSwapped);
  }, [isSwapped]);
  return (
    <button
      type="button"
      class="icon"
      aria-label="Switch between light and dark"
      title="Switch between light and dark"
      onClick={() => setSwapped(!isSwapped)}
    >
      <svg viewBox="0 0 20 20" width="20" height="20" aria-hidden="true">
        <circle cx="10" cy="10" r="7.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M10 2.5a7.5 7.5 0 0 1 0 15z" fill="currentColor" />
      </svg>
    </button>
  );
}
