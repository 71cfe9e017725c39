"""A submission to the OpenEnv Arena, with the public dataset that goes with it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec

from replan.core.episode import Episode
from replan.core.errors import ReplanError
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.core.task import Task
from replan.publish.arena_tasks import episode_tokens, spread
from replan.publish.folders import new_folder, write_card
from replan.publish.splits import training_tasks
from replan.publish.submission import MAX_TOKENS, ArenaTask, Submission

_EXAMPLE_ACTIONS: list[dict[str, Any]] = [
    {"tool": "check_plan", "plan": []},
    {"tool": "submit_plan", "plan": []},
]

_CARD = """
# {title}

Tasks in which a language model repairs a real schedule after a disruption. It checks drafts against a
simulator, and submits one plan for the `{reward}` reward, between 0 and 1. No answer or optimal cost is in here.

| File | What |
|---|---|
| `tasks.jsonl` | All {count} tasks: `task_id`, `split`, `tier`, the exact text of the reset (`prompt`), the public `task`, and `in_submission` |
| `submission.json` | The OpenEnv Arena submission, with {chosen} of them |
| `schema.json` | The server's action and observation |

Tasks whose `split` is `eval` are held out: do not train on them.

Made by replan from a pack with the checksum `{checksum}`.
"""  # noqa: E501


@dataclass(frozen=True)
class Entry:
    """What the entrant says of a submission."""

    image: str
    name: str | None = None
    dataset: str | None = None
    source: str | None = None


def write_arena(
    folder: Path, pack: Pack, ids: list[str], options: EpisodeOptions, entry: Entry
) -> Submission:
    """Write the folder, with up to 50 of the tasks in `ids` in the submission."""
    from replan.serve.arena import schema  # imports OpenEnv, which takes seconds

    chosen = spread(training_tasks(pack, ids))
    name = entry.name or f"replan-{pack.world.name}"
    submission = Submission(
        submission_id=name,
        name=name,
        image=entry.image,
        schema=schema(),
        # One more call than the episode allows, for the `finish_action` that the Arena may send.
        tasks=[ArenaTask(task_id=task.id, tool_calls_total=options.calls + 1) for task in chosen],
        example_actions=_EXAMPLE_ACTIONS,
        finish_action={"tool": "finish"},
        server_port=8000,
        source=entry.source,
        dataset=entry.dataset,
    )
    submission.check_limits()
    for task in chosen:
        _rehearse(task, options, submission)
    with new_folder(folder) as draft:
        for file, value in (("submission.json", submission), ("schema.json", submission.schema)):
            (draft / file).write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
        _write_dataset(draft, pack, options, {task.id for task in chosen})
    return submission


def _rehearse(task: Task, options: EpisodeOptions, submission: Submission) -> None:
    """Refuse here what would fail in the Arena, where a failure costs a day."""
    episode = Episode(task, **asdict(options))
    steps = [episode.call(action["tool"], action["plan"]) for action in submission.example_actions]
    if [step.done for step in steps] != [False] * (len(steps) - 1) + [True]:
        raise ReplanError(f"With these limits, the example actions do not play {task.id} to its end.")
    tokens = episode_tokens(task, options, submission.schema["action"])
    if tokens > MAX_TOKENS:
        raise ReplanError(
            f"{options.checks} checks and a submission of {task.id} take about {tokens} tokens, and the "
            f"Arena allows {MAX_TOKENS}. Lower --max-checks, or leave the task out with --tasks."
        )


def _write_dataset(folder: Path, pack: Pack, options: EpisodeOptions, chosen: set[str]) -> None:
    with (folder / "tasks.jsonl").open("wb") as lines:
        for task in pack:
            row = {
                "task_id": task.id,
                "split": task.split,
                "tier": task.tier,
                "prompt": Episode(task, **asdict(options)).prompt,
                "task": task.public,
                "in_submission": task.id in chosen,
            }
            lines.write(msgspec.json.encode(row) + b"\n")
    header = {
        "pretty_name": f"replan {pack.world.name}",
        "configs": [{"config_name": "default", "data_files": "tasks.jsonl"}],
    }
    body = _CARD.format(
        title=pack.world.title,
        reward=options.reward,
        count=len(pack),
        chosen=len(chosen),
        checksum=pack.manifest.checksum,
    )
    write_card(folder, pack, header, body)
