"""`replan export`."""

import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter, validators

from replan.cli.common import JsonFlag, PackPath, WorldName, print_json
from replan.core.errors import ReplanError
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.core.task_list import read_task_list
from replan.publish.arena import Entry, write_arena
from replan.publish.folders import build_arguments
from replan.publish.prompts import write_prompts
from replan.publish.sft import write_sft
from replan.publish.space import write_space
from replan.worlds import world_pack

_ONE_OUTPUT = Group("What to write", validator=validators.LimitedChoice(1, 1))
File = Annotated[Path | None, Parameter(group=_ONE_OUTPUT, validator=validators.Path(dir_okay=False))]
Folder = Annotated[Path | None, Parameter(group=_ONE_OUTPUT)]
ForArena = Annotated[str | None, Parameter(group="With --arena")]


def command(
    world: WorldName,
    *,
    prompts: File = None,
    sft: File = None,
    arena: Folder = None,
    space: Folder = None,
    image: ForArena = None,
    name: ForArena = None,
    dataset: ForArena = None,
    source: ForArena = None,
    pack: PackPath = None,
    split: str | None = None,
    tasks: Path | None = None,
    options: Annotated[EpisodeOptions | None, Parameter(name="*")] = None,
    json: JsonFlag = False,
) -> None:
    """Write prompts, conversations, an Arena submission or a Space.

    Parameters
    ----------
    prompts
        A Parquet file of single-turn prompts, for verl and trainers like it.
    sft
        A JSON Lines file of conversations that check and then submit the optimal plan.
    arena
        A folder with an OpenEnv Arena submission and its dataset. Needs --image.
    space
        A folder to upload as a Hugging Face Space.
    image
        The public image that the Arena runs, as in ghcr.io/owner/name:tag.
    name
        The submission's id and name: replan-WORLD by default.
    dataset
        Where on Hugging Face you will upload the folder, as owner/name. A ranking needs it.
    source
        The https address of your source code.
    split
        The split to take tasks from: train by default, or with --tasks any.
    tasks
        Take only the tasks whose ids this file lists, one a line.
    """
    options = options or EpisodeOptions()
    if (arena and not image) or (not arena and (image or name or dataset or source)):
        raise ReplanError("--arena needs --image. That flag, --name, --dataset and --source need --arena.")
    if space and (split or tasks):
        raise ReplanError("A Space carries the whole pack. To serve a part, set its variable REPLAN_SPLIT.")
    opened = world_pack(world, pack)
    ids = opened.ids() if space else _chosen(opened, split, tasks)
    report: dict[str, Any] = {"path": str(prompts or sft or arena or space)}
    if prompts:
        write_prompts(prompts, opened, ids, options, pack)
    elif sft:
        write_sft(sft, opened, ids, options)
    elif space:
        write_space(space, opened, options, pack)
    elif arena and image:
        options = replace(options, style="arena")
        choice = write_arena(arena, opened, ids, options, Entry(image, name, dataset, source))
        ids = [task.id for task in choice.tasks]
        report["too_long"] = [task.id for task in choice.too_long]
        report["build"] = _build_command(world, options, image, pack)
    _report(report, Counter(opened[task_id].tier for task_id in ids), json)


def _chosen(pack: Pack, split: str | None, tasks: Path | None) -> list[str]:
    return pack.subset(read_task_list(tasks)).ids(split) if tasks else pack.ids(split or "train")


def _build_command(world: str, options: EpisodeOptions, image: str, pack: Path | None) -> str:
    """How to build an image that gives the prompts of this export. A Space's folder has all that it takes."""
    context = ["replan", "export", world, "--space", "image", *(["--pack", str(pack)] if pack else [])]
    build = ["docker", "build", "image", "--target", "arena", "--platform", "linux/amd64"]
    for name, value in build_arguments(world, options).items():
        build += ["--build-arg", f"{name}={value}"] if value else []
    return f"{shlex.join(context)} && {shlex.join([*build, '--tag', image.partition('@')[0]])}"


def _report(report: dict[str, Any], tiers: Counter[str], json: bool) -> None:
    if json:
        print_json(report | {"tasks": tiers.total(), "tiers": tiers})
        return
    counts = ", ".join(f"{count} {tier}" for tier, count in tiers.items())
    print(f"Wrote {report['path']}, with {tiers.total()} tasks: {counts}.")
    if too_long := report.get("too_long"):
        print(f"Passed over, as too long for the Arena's context: {', '.join(too_long)}.")
    if "build" in report:
        print(f"Build its image with:\n{report['build']}")
