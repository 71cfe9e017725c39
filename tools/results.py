"""Keep results/ and what the README shows of it current.

`python tools/results.py [POLICY...] [--code]` plays these built-in policies on the suite, in runs/results/,
where one that is stopped resumes. It then writes the README's table, and the plot of reward against level.
"""

import argparse
import html
import re
import shutil
from pathlib import Path
from statistics import fmean

import replan
from replan.evaluate.analysis.result import SHIPPED, result_of, shipped_results, write_result
from replan.evaluate.analysis.standings import gathered, ranked
from replan.evaluate.render.blocks import as_markdown
from replan.evaluate.render.board import standings_figures
from replan.evaluate.suite.parts import LEVELS, suite_packs

ROOT = Path(__file__).resolve().parents[1]
TABLE = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 760, 340, 56, 470, 16, 290
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")


def play(policy, code):
    name = policy + "-code" * code
    run = replan.run_eval("all", policy, code=code, out=ROOT / "runs" / "results" / name, concurrency=1)
    write_result(SHIPPED / f"{name}.json", result_of(run))
    print(f"{name}: {run.summary().mean_reward:.3f}")
    shutil.rmtree(run.folder)  # or its episodes would be reused after the policy has changed


def quick_tasks():
    return {task_id for pack in suite_packs(code=False, quick=True) for task_id in pack.ids()}


def table(results):
    standings = ranked(results, quick_tasks())
    return as_markdown([standings_figures(standings), *standings.notes]) + "\n"


def by_level(result):
    ids = quick_tasks() & {task.id for task in result.tasks if task.part == "levels"}
    rewards = gathered(result, ids, lambda task: str(task.level))
    return [fmean(rewards[str(level)]) for level in LEVELS]


def plot(results):
    """A line for each player, dashed for a built-in policy. The legend is in the order of their means."""
    lines = [(result, by_level(result)) for result in results]
    shapes = list(axes())
    for place, (result, means) in enumerate(sorted(lines, key=lambda line: -fmean(line[1]))):
        colour, row = COLOURS[place % len(COLOURS)], TOP + 10 + 24 * place
        dashes = ' stroke-dasharray="6 4"' * (result.kind == "built-in policy")
        points = [(x(level), y(mean)) for level, mean in zip(LEVELS, means, strict=True)]
        path = "L".join(f"{across} {up}" for across, up in points) + f"M{RIGHT + 24} {row}h26"
        shapes.append(f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="2"{dashes}/>')
        shapes += [f'<circle cx="{across}" cy="{up}" r="3" fill="{colour}"/>' for across, up in points]
        shapes.append(text(RIGHT + 58, row + 4, result.name, "start"))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13"><title>Mean reward against level</title>'
        '<rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([head, *shapes, "</svg>\n"])


def axes():
    for reward in (0, 0.2, 0.4, 0.6, 0.8, 1):
        yield f'<path d="M{LEFT} {y(reward)}H{RIGHT}" stroke="#ddd"/>'
        yield text(LEFT - 10, y(reward) + 4, f"{reward:.1f}", "end")
    yield from (text(x(level), BOTTOM + 20, str(level)) for level in LEVELS)
    yield text((LEFT + RIGHT) // 2, BOTTOM + 40, "Level")
    yield f'<g transform="translate(16 {y(0.5)}) rotate(-90)">{text(0, 0, "Mean reward")}</g>'


def x(level):
    return round(LEFT + (RIGHT - LEFT) * (level - LEVELS[0]) / (LEVELS[-1] - LEVELS[0]))


def y(reward):
    return round(BOTTOM - (BOTTOM - TOP) * reward)


def text(across, up, words, anchor="middle"):
    return f'<text x="{across}" y="{up}" text-anchor="{anchor}">{html.escape(words)}</text>'


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="*")
    parser.add_argument("--code", action="store_true", help="play the code track")
    asked = parser.parse_args()
    for policy in asked.policies:
        play(policy, asked.code)
    shown = [result for result in shipped_results() if not result.options.code]
    readme = ROOT / "README.md"
    readme.write_text(TABLE.sub(lambda _: table(shown), readme.read_text("utf-8")), "utf-8")
    (ROOT / "docs" / "images" / "levels.svg").write_text(plot(shown), "utf-8")
