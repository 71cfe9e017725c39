"""Train a tiny language model from scratch on one core, and score it on unseen seeds at each stage.

    python -m examples.learning --out run

It needs the extras `trl` and `solve`, and matplotlib. It downloads nothing.
"""

import argparse
import json
import re
from pathlib import Path

import torch
from transformers import set_seed

import replan
from examples.learning import stages
from examples.learning.plot import plot
from examples.learning.scoring import OPTIONS, asked, model_outcomes, policy_outcomes, table
from examples.learning.tiny_model import tiny_model, tiny_tokenizer
from replan.integrations.trl import task_rows

PARTS = ["rail/level-0", "port/level-0"]
TEST_SEEDS = 10**9  # and on. The warm start takes its seeds from 0, and GRPO draws from 2**53 of them
GAINS = {
    "the warm start's gain": ("warm start", "untrained"),
    "GRPO's gain": ("GRPO", "warm start"),
    "GRPO's gain, most likely reply": ("GRPO, most likely reply", "warm start, most likely reply"),
}


def settings(arguments):
    parser = argparse.ArgumentParser("python -m examples.learning", description=__doc__.partition("\n")[0])
    parser.add_argument("--out", type=Path, required=True, help="a folder for the models, scores and plot")
    parser.add_argument("--parts", nargs="+", default=PARTS, metavar="WORLD/level-N")
    parser.add_argument("--warm-minutes", type=float, default=30, help="of CPU time")
    parser.add_argument("--grpo-minutes", type=float, default=18, help="of CPU time")
    parser.add_argument("--lessons", type=int, default=10_000, help="the warm start's tasks, for each part")
    parser.add_argument("--rows", type=int, default=1500, help="GRPO's tasks, in all")
    parser.add_argument("--tests", type=int, default=400, help="unseen tasks, for each part")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args(arguments)


def generated(part, seeds):
    world, _, level = part.partition("/level-")
    return (replan.generate(world, int(level), seed) for seed in seeds)


def numbers(messages):
    """Two seeds of a low level can give one problem under other names. Its numbers tell."""
    return tuple(re.findall(r"\d+", messages[0]["content"]))


def main(arguments=None):
    run = settings(arguments)
    run.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(run.threads)
    set_seed(run.seed)

    tests = {part: list(generated(part, range(TEST_SEEDS, TEST_SEEDS + run.tests))) for part in run.parts}
    held_out = {numbers(asked(task)) for tasks in tests.values() for task in tasks}
    lessons = [stages.lesson(task) for part in run.parts for task in generated(part, range(run.lessons))]
    lessons = [lesson for lesson in lessons if numbers(lesson) not in held_out]
    rows = task_rows(dict.fromkeys(run.parts, 1), run.rows, seed=run.seed, **OPTIONS)
    rows = [row for row in rows if numbers(row["prompt"]) not in held_out]

    sample = lessons[:: 1 + len(lessons) // 2000]
    calls = [
        f"<tool_call>{json.dumps(reply['tool_calls'][0]['function'])}</tool_call>" for _, reply in sample
    ]
    tokenizer = tiny_tokenizer([prompt["content"] for prompt, _ in sample] + calls)
    most_tokens = 4 + max(map(len, tokenizer(calls)["input_ids"]))
    model = tiny_model(tokenizer)
    outcomes = {part: policy_outcomes(tasks) for part, tasks in tests.items()}
    results = {"parameters": model.num_parameters(), "lessons": len(lessons), "outcomes": outcomes}

    def score(stage):
        for part, tasks in tests.items():
            for name, sampled in ((stage, True), (f"{stage}, most likely reply", False)):
                outcomes[part][name] = model_outcomes(model, tokenizer, tasks, most_tokens, sample=sampled)
        (run.out / "results.json").write_text(json.dumps(results))

    score("untrained")
    results["warm start"] = stages.warm_start(model, tokenizer, lessons, run.warm_minutes, run.out / "warm")
    score("warm start")
    results["GRPO"] = stages.grpo(model, tokenizer, rows, most_tokens, run.grpo_minutes, run.out / "grpo")
    score("GRPO")
    for part in run.parts:
        print(f"\n{part}, {run.tests} unseen tasks:\n\n{table(outcomes[part], GAINS)}")
    plot(results, run.out / "learning.png")
    return results


if __name__ == "__main__":
    main()
