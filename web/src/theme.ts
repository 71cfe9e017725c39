/** The page follows the system's light or dark, until the visitor switches. The tab's URL keeps the choice. */
const root = document.documentElement;
const chosen = new URLSearchParams(location.search).get("theme");
if (chosen) root.dataset.theme = chosen;

export function toggleTheme(): void {
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  const url = new URL(location.href);
  root.dataset.theme = dark ? "light" : "dark";
  url.searchParams.set("theme", root.dataset.theme);
  history.replaceState(null, "", url);
}
