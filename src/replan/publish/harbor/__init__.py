"""Harbor tasks: a folder for each, in which an agent with a shell writes its plan to a file.

The agent sees `instruction.md` and `environment/`, and may learn the folder's name. The task's id, its costs
and its plan are only in `tests/` and `solution/`.
"""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from replan.core.errors import ReplanError
from replan.core.plans import compact
from replan.core.task import Task
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.episode.tools import GOAL
from replan.episode.wordings import wordings
from replan.files.writing import new_folder
from replan.grading.grade import stored_optimum
from replan.integrations._common import training_episode
from replan.publish.folders import write_card
from replan.publish.harbor import templates
from replan.publish.harbor.archives import checker_archive, verifier_archive
from replan.tasks.pack import Pack
from replan.tasks.task_line import encode_task


def write_harbor(folder: Path, packs: Sequence[Pack], options: EpisodeOptions, image: str | None) -> None:
    """With an `image`, the tasks name it, and bring no Dockerfile of their own."""
    if options != EpisodeOptions(reward=options.reward, detail=options.detail, wording=options.wording):
        raise ReplanError(
            "A Harbor agent has a shell and no limits: only --reward, --detail and --wording apply.",
            "clashing_options",
        )
    for pack in packs:
        _require_fit(pack)
    with new_folder(folder) as unfinished:
        names: Counter[str] = Counter()
        for pack in packs:
            for task in pack:
                episode = training_episode(task, vars(options) | {"prompted": False})
                files = _agent_files(episode, image) | _hidden_files(episode)
                # Of what the agent has anyway, since an id, or a place in the order, tells a seed.
                name = f"{pack.world.name}-{hashlib.sha256(files['environment/task.json']).hexdigest()[:12]}"
                names[name] += 1
                name += f"-{names[name]}" * (names[name] > 1)
                _write(unfinished / name, files | {"task.toml": _config(name, task, image).encode()})
        if image:
            _write(unfinished, {"Dockerfile": templates.BASE_IMAGE.encode()})
        card = templates.CARD.format(count=names.total(), reward=options.reward)
        write_card(unfinished, packs, {"pretty_name": "replan", "tags": ["harbor", "scheduling"]}, card)


def _require_fit(pack: Pack) -> None:
    if not type(pack.world).__module__.startswith("replan.worlds."):
        raise ReplanError(
            f"The {pack.world.name} world is not part of replan's package, so its simulator cannot be given "
            "to an agent apart from its solver.",
            "unfit_for_harbor",
        )
    if live := next(filter(pack.is_live, pack.ids()), None):
        raise ReplanError(
            f"{live} is live, and a Harbor task has nowhere to keep the news from its agent.", "live_task"
        )


def _agent_files(episode: Episode, image: str | None) -> dict[str, bytes]:
    world, public = episode.task.world, episode.task.public
    instruction = templates.INSTRUCTION.format(
        rules=wordings(world)[episode.wording].rules_text(public, False),
        goal=GOAL,
        example=compact(world.example_plan(public)),
        situation=episode.situation,
    )
    return {
        "instruction.md": instruction.encode(),
        "environment/task.json": msgspec.json.encode(world.task_json(public)),
        "environment/schema.md": f"{world.schema_text(public)}\n".encode(),
        "environment/check.pyz": checker_archive(world, episode.options.detail),
        **({} if image else {"environment/Dockerfile": templates.TASK_IMAGE.encode()}),
    }


def _hidden_files(episode: Episode) -> dict[str, bytes]:
    """Tinker uploads only text from `tests/`, and no folder in it."""
    task = episode.task
    return {
        "tests/test.sh": templates.TEST.encode(),
        "tests/verifier.b64": base64.encodebytes(verifier_archive(task.world, episode.options.reward)),
        "tests/task.json": encode_task(Task(task.world, task.public, task.costs)),
        "solution/solve.sh": templates.SOLVE.encode(),
        "solution/plan.json": msgspec.json.encode(stored_optimum(task)),
    }


def _config(name: str, task: Task, image: str | None) -> str:
    return templates.CONFIG.format(
        name=name,
        title=_quoted(task.world.title),
        world=_quoted(task.world.name),
        tier=_quoted(task.tier),
        image=f"docker_image = {_quoted(image)}\n" if image else "",
    )


def _quoted(text: str) -> str:
    """TOML reads JSON's strings, but for surrogate pairs and a bare DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def _write(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755 if path.suffix == ".sh" else 0o644)  # the agent is another user, whatever the umask
