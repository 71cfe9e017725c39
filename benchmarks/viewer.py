"""How soon `replan view` answers, and how soon an edit is redrawn on each world's largest task.

An edit is timed in the page, from the key press to the first frame after its new verdict is drawn, so it
includes the server's check. The 3D view is off: without a graphics card it would time software WebGL.
Needs Chromium. Run from the repository's root: python -m benchmarks.viewer

With --network ID [--pack PACK] it opens that network on a new server, and pans it at three zooms. It counts
the CPU time of the server and of the whole browser, which here also does a graphics card's work.
"""

import argparse
import json
import statistics
import sys
import time
from urllib.request import urlopen

import psutil

import replan
from replan.grading.grade import simulate
from tests.browser.fixtures import chromium, open_page, viewing

EDITS = 30
TARGET_MS = 100

# What an arrow key moves.
GRIP = {"rail": ".grip .handle", "port": ".ship.selected"}

TIME_AN_EDIT = """async (grip) => {
  const editor = document.querySelector(".plan");
  const judged = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (editor.ariaBusy !== "false") return;
      observer.disconnect();
      resolve();
    });
    observer.observe(editor, { attributeFilter: ["aria-busy"] });
  });
  const press = new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });
  const start = performance.now();
  document.querySelector(grip).dispatchEvent(press);
  await judged;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""

PANS = 20

# One frame for each move, which the browser would otherwise merge.
PAN = """async (moves) => {
  const chart = document.querySelector(".chart > svg");
  const at = (step) => ({ clientX: 500 - 6 * step, clientY: 500 - 2 * step, isPrimary: true, bubbles: true });
  chart.dispatchEvent(new PointerEvent("pointerdown", at(0)));
  for (let step = 1; step <= moves; step++) {
    dispatchEvent(new PointerEvent("pointermove", at(step)));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }
  dispatchEvent(new PointerEvent("pointerup", at(moves)));
}"""
PAINTED = "new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))"


def cpu_ms():
    """Used so far by the server and the browser. On a busy machine it says more than the clock does."""
    used = [child.cpu_times() for child in psutil.Process().children(recursive=True)]
    return 1000 * sum(times.user + times.system for times in used)


def thread_ms(session):
    """Used so far by the page's own thread, which is what is left where a graphics card paints."""
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(it["value"] for it in metrics if it["name"] == "TaskDuration")


def time_edits(page, url, world):
    """Print the times. Exits if the page shows another verdict than the simulator gives."""
    task = max(replan.load_pack(world), key=lambda task: task.world.size(task.public))
    page.goto(f"{url}#/task/{world}/{task.id}")
    page.wait_for_selector(f"[aria-busy=false] .chart.{world} [data-id]")
    things = page.locator(".chart [data-id]")
    things.nth(things.count() // 2).focus()
    page.wait_for_selector(GRIP[world])
    times, cpu, plans = [], 0, set()
    for _ in range(EDITS):
        before = cpu_ms()
        times.append(page.evaluate(TIME_AN_EDIT, GRIP[world]))
        cpu += cpu_ms() - before
        plan = page.get_by_label("Plan as JSON").input_value()
        verdict = simulate(task, plan)
        shown = page.locator(".figures dd").first.inner_text(), page.locator(".chart .violation").count()
        if plan in plans or shown != (f"{verdict.cost:,}", len(verdict.violations)):
            sys.exit(f"{task.id}: the page shows {shown} for {json.loads(plan)}.")
        plans.add(plan)
    print(
        f"{task.id} ({task.world.size(task.public)} {task.world.size_name}): redrawn in "
        f"{statistics.median(times):.0f} ms (median of {EDITS}; target {TARGET_MS}), "
        f"at worst {max(times):.0f} ms, with {cpu / EDITS:.0f} ms of CPU an edit"
    )


def time_network(page, url, task):
    """Print the times. Exits if the page leaves out a train or a rule break, or a pan moves nothing."""
    before = cpu_ms()
    page.goto(f"{url}#/task/network/{task.id}")
    page.wait_for_selector("[aria-busy=false] .chart .train", state="attached")
    page.evaluate(PAINTED)
    opened, verdict = cpu_ms() - before, simulate(task, [])
    shown = page.locator(".chart .train").count(), page.locator(".verdict h2 .muted").inner_text()
    if shown != (verdict.size, f"{len(verdict.violations):,} rule breaks"):
        sys.exit(f"{task.id}: the page shows {shown}.")
    print(f"{task.id} ({verdict.size} trains): opens with {opened:.0f} ms of CPU (target 3,000)")
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    for _ in range(4):  # a zoom closes in on the clock
        page.get_by_label("Time", exact=True).press("PageUp")
    for zoom, clicks in ((1.6, 1), (4, 2), (17, 3)):
        for _ in range(clicks):
            page.get_by_label("Zoom in").click()
        page.evaluate(PAINTED)
        place = page.locator(".trains").get_attribute("transform")
        before = cpu_ms(), thread_ms(session)
        page.evaluate(PAN, PANS)
        whole, own = (cpu_ms() - before[0]) / PANS, (thread_ms(session) - before[1]) / PANS
        if page.locator(".trains").get_attribute("transform") == place:
            sys.exit(f"{task.id}: the chart did not move.")
        print(f"  zoomed {zoom} times: a frame of panning takes {whole:.0f} ms of CPU, {own:.0f} in the page")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", metavar="ID")
    parser.add_argument("--pack", help="the pack that has it, if it is not shipped")
    args = parser.parse_args()
    if args.network:
        task = replan.load_pack(args.pack or "network")[args.network]
        packs = [f"--pack={args.pack}"] if args.pack else []
        with viewing(*packs) as url, chromium() as browser, open_page(browser) as page:
            time_network(page, url, task)
        return
    started = time.perf_counter()
    with viewing() as url:
        urlopen(f"{url}api/site.json").close()
        print(f"replan view answers after {time.perf_counter() - started:.2f} s")
        with chromium() as browser, open_page(browser) as page:
            for world in GRIP:
                time_edits(page, url, world)


if __name__ == "__main__":
    main()
