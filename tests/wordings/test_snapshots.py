"""What each `prompt_version` says. To change a prompt, raise the version and write its snapshot:

python -m tests.wordings.test_snapshots
"""

import hashlib
import json
from pathlib import Path

import pytest

import replan
from replan.integrations.verl import single_turn_prompt
from replan.sandbox import Outcome
from tests.network.passing_loop import passing_loop

WORLDS = ("rail", "port")
SAMPLES = [(world, live) for world in WORLDS for live in (False, True)] + [("network", False)]
# Version 2: of every 9th shipped task's default prompt, in both details.
ORDINARY = {"rail": "0753da7394ee3494", "port": "020bcb855654d353"}


def sample(world, live):
    """A small task."""
    if world == "network":
        return passing_loop()
    pack = replan.load_pack(world)
    return pack[min(pack.ids("live"), key=lambda it: pack.outline(it)[1]) if live else pack.ids("starter")[0]]


def path(task, code):
    version = replan.Episode(task, code=code).prompt_version
    name = f"{task.world.name}{'-live' * task.live}{'-code' * code}-{version}.txt"
    return Path(__file__).parent / "snapshots" / name


def snapshot(task, code):
    texts = code_texts(task) if code else plain_texts(task)
    return "".join(f"======== {name}\n{text}\n" for name, text in texts.items())


def plain_texts(task):
    """The prompt in every wording, and the answers to a check and a submit."""
    texts = {name: replan.Episode(task, wording=name).prompt for name in ["default", *task.world.wordings()]}
    episode, plan = replan.Episode(task), (task.reference.replanner or [task.reference.optimal_plan])[0]
    return texts | {"check": episode.check([]).text, "submit": episode.submit(plan).text}


def code_texts(task):
    """What only code play reads, without the rules and the situation. Its version rises by CODE_REVISION."""
    tools, arena = (
        replan.Episode(task, style=it, code=True, sandbox=lambda _: Outcome("42", "done", 0.5, "[]"))
        for it in ("tools", "arena")
    )
    rules, _, own = tools.instructions.partition("Test drafts with")
    texts = {"prompt": own, "tools": json.dumps(replan.tools(task.world.name, code=True))}
    texts["arena"] = arena.instructions.removeprefix(rules).partition("\n\n")[0]
    texts["answers"] = "\n".join(it.run_python("print(42)").text for it in (tools, arena))
    if not task.live:
        texts["one reply"] = single_turn_prompt(tools).removeprefix(rules).partition("\n\n")[0]
    if task.world.has("too_long"):
        texts["summary"] = task.world.summary_text(task.public)
    return texts


def digest(pack):
    tasks = [pack[task_id] for task_id in pack.ids()[::9]]
    prompts = [replan.Episode(task, detail=it).prompt for task in tasks for it in ("compact", "full")]
    return hashlib.sha256("".join(prompts).encode()).hexdigest()[:16]


@pytest.mark.parametrize("code", [False, True])
@pytest.mark.parametrize(("world", "live"), SAMPLES)
def test_the_prompts_are_those_of_their_version(world, live, code):
    task = sample(world, live)
    assert snapshot(task, code) == path(task, code).read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("world", WORLDS)
def test_ordinary_tasks_keep_their_default_prompts(world):
    assert digest(replan.load_pack(world)) == ORDINARY[world]


if __name__ == "__main__":
    for each in (sample(*it) for it in SAMPLES):
        for with_code in (False, True):
            path(each, with_code).write_text(snapshot(each, with_code), encoding="utf-8")
