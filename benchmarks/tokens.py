"""Qwen tokens of every shipped task's prompt, and of its checks of the empty, greedy and optimal plans.

    python -m benchmarks.tokens

Exits non-zero if a budget is exceeded. The counts are exact, so CI runs this.
"""

import sys
from collections import defaultdict
from statistics import median

import replan
from replan.core.baselines import OPTIMUM, baseline_plan
from tests.tokens import count_tokens

# The median and the most.
BUDGETS = {
    "rail": {"reset": (2600, 3300), "check": (1000, 2500)},
    "port": {"reset": (2200, 4500), "check": (800, 3000)},
}


def counts(world):
    found = defaultdict(list)
    for task in replan.load_pack(world):
        plans = [baseline_plan(task, name) for name in ("empty", "greedy", OPTIMUM)]
        for style in ("tools", "arena"):
            episode = replan.Episode(task, style=style)
            found["reset", style].append(count_tokens(episode.prompt))
            found["check", style] += [count_tokens(episode.check(plan).text) for plan in plans]
    return found


def main():
    over = []
    for world, budgets in BUDGETS.items():
        for (text, style), tokens in sorted(counts(world).items(), reverse=True):
            typical, most = budgets[text]
            line = f"{world} {text}, {style}: median {median(tokens):.0f} of {typical}"
            line += f", most {max(tokens)} of {most}"
            print(line, flush=True)
            if median(tokens) > typical or max(tokens) > most:
                over.append(line)
    if over:
        sys.exit("Over budget:\n" + "\n".join(over))


if __name__ == "__main__":
    main()
