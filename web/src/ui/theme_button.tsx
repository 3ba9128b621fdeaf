import { recall, remember } from "./web_storage.ts";

const root = document.documentElement;

/** Without a theme the page follows the system's. */
function applyTheme(theme?: string): void {
  if (theme === "light" || theme === "dark") root.dataset.theme = theme;
  else delete root.dataset.theme;
}

export function restoreTheme(): void {
  applyTheme(recall("localStorage", "theme"));
}

function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  const theme = other === system ? undefined : other;
  applyTheme(theme);
  remember("localStorage", "theme", theme);
}

export function ThemeButton() {
  return (
    <button
      type="button"
      class="icon"
      aria-label="Switch between light and dark"
      title="Switch between light and dark"
      onClick={switchTheme}
    >
      <svg viewBox="0 0 20 20" width="20" height="20" aria-hidden="true">
        <circle cx="10" cy="10" r="7.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M10 2.5a7.5 7.5 0 0 1 0 15z" fill="currentColor" />
      </svg>
    </button>
  );
}
