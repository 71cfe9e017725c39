/** The page follows the system's light or dark, until the visitor switches or the URL has `?theme=`. */
import { keep, kept } from "./kept";

const root = document.documentElement;
const chosen = kept<string>("theme") ?? new URLSearchParams(location.search).get("theme");
if (chosen) root.dataset.theme = chosen;

export function toggleTheme(): void {
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  keep("theme", root.dataset.theme);
}
