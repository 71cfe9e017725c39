"""A submission to the OpenEnv Arena, with the public dataset that goes with it."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec

from replan._version import __version__
from replan.core.errors import ReplanError
from replan.core.task import Task
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.episode.wordings import require_prompt
from replan.files.writing import new_folder
from replan.publish.arena_tasks import ArenaChoice, choose
from replan.publish.folders import require_public_wording, write_card
from replan.publish.submission import MAX_TOOL_SECONDS, ArenaSubmission, ArenaTask
from replan.tasks.pack import Pack
from replan.tasks.selection import require_training

_MOST_CODE_SECONDS = MAX_TOOL_SECONDS // 4  # a counted second may take several on a slow machine

_EXAMPLE_ACTIONS: list[dict[str, Any]] = [
    {"tool": "check_plan", "plan": []},
    {"tool": "submit_plan", "plan": []},
]

_CARD = """
# {title}

Tasks in which a language model repairs a real schedule after a disruption. It checks drafts against a
simulator, and submits one plan for the `{reward}` reward, from 0 to 1. No answer or optimal cost is in here.

- `tasks.jsonl` has {count} training tasks: `task_id`, `split`, `tier`, the exact text of the reset
  (`prompt`), the public `task`, and `in_submission`.
- `submission.json` is the OpenEnv Arena submission, with {chosen} of them.
- `schema.json` has the server's action and observation.

Made by replan from a pack with the checksum `{checksum}`.
"""


@dataclass(frozen=True)
class ArenaEntry:
    """What its author says of a submission."""

    image: str
    name: str | None = None
    dataset: str | None = None
    source: str | None = None


def write_arena(
    folder: Path, pack: Pack, ids: list[str], options: EpisodeOptions, entry: ArenaEntry
) -> ArenaChoice:
    """Write the folder, with up to 50 of the tasks in `ids` in the submission."""
    require_public_wording(pack, options)
    _require_servable(pack, ids)
    if options.code_seconds > _MOST_CODE_SECONDS:
        raise ReplanError(
            f"The Arena waits {MAX_TOOL_SECONDS} s for a call, so give at most "
            f"{_MOST_CODE_SECONDS} code seconds.",
            "unfit_for_arena",
        )
    from replan.serve.protocol.arena import schema

    with new_folder(folder) as unfinished:
        served = schema(options)
        choice = choose([require_prompt(pack[it], options.code) for it in ids], options, served["action"])
        name = entry.name or f"replan-{pack.world.name}"
        submission = ArenaSubmission(
            submission_id=entry.name or f"{name}-{_digest(pack, choice, options, entry)}",
            name=name,
            image=entry.image,
            schema=served,
            tasks=[_limits(task, options) for task in choice.tasks],
            example_actions=_EXAMPLE_ACTIONS,
            finish_action={"tool": "finish"},
            server_port=8000,
            source=entry.source,
            dataset=entry.dataset,
        )
        submission.check_limits()
        for task in choice.tasks:
            _rehearse(task, options)
        for file, value in (("submission.json", submission), ("schema.json", served)):
            (unfinished / file).write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
        _write_dataset(unfinished, pack, options, {task.id for task in choice.tasks})
    return choice


def _require_servable(pack: Pack, ids: list[str]) -> None:
    for task_id in ids:
        if pack.needs_proof(task_id):
            raise ReplanError(
                f"The Arena's image has no solver to generate {task_id}. "
                "Make a pack with replan build --level, and export it with --pack.",
                "unfit_for_arena",
            )
    for task in (require_training(pack[it]) for it in ids):
        if task.live:
            raise ReplanError(
                f"{task.id} is live, and the Arena's fixed example actions might not end it.", "live_task"
            )


def _limits(task: Task, options: EpisodeOptions) -> ArenaTask:
    """One more call than the episode allows, for the `finish_action` that the Arena may send."""
    waits = MAX_TOOL_SECONDS if options.code else 60
    return ArenaTask(task_id=task.id, tool_calls_total=options.calls + 1, tool_wall_s=waits)


def _digest(pack: Pack, choice: ArenaChoice, options: EpisodeOptions, entry: ArenaEntry) -> str:
    """The Arena tells submissions apart by their ids, so only the very same export has the same one."""
    ids = [task.id for task in choice.tasks]
    made_of = [__version__, pack.manifest.checksum, ids, options, entry]
    return hashlib.sha256(msgspec.json.encode(made_of)).hexdigest()[:10]


def _rehearse(task: Task, options: EpisodeOptions) -> None:
    """Refuse here what would fail in the Arena, where a failure costs a day."""
    episode = Episode(task, **asdict(options))
    *before, last = (episode.call(**action) for action in _EXAMPLE_ACTIONS)
    if not last.done or any(step.done for step in before):
        raise ReplanError(
            f"With these limits, the example actions do not play {task.id} to its end.", "unfit_for_arena"
        )


def _write_dataset(folder: Path, pack: Pack, options: EpisodeOptions, chosen: set[str]) -> None:
    tasks = [it for it in pack if not it.held_out and (options.code or not it.world.too_long(it.public))]
    with (folder / "tasks.jsonl").open("wb") as lines:
        for task in tasks:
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
        count=len(tasks),
        chosen=len(chosen),
        checksum=pack.manifest.checksum,
    )
    write_card(folder, [pack], header, body)
