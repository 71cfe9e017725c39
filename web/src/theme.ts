/** The page follows the system's light or dark, until the visitor switches. */
const root = document.documentElement;

export function toggleTheme(): void {
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}
