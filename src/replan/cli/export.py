"""`replan export`."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter, validators

from replan.cli.common import JsonFlag, OptionsButReward, PackPath, Several, levels, print_json, say
from replan.core.errors import ReplanError
from replan.episode.options import EpisodeOptions
from replan.evaluate.analysis.summary import counted
from replan.grading.rewards import RewardName
from replan.integrations._common import TRAINING_REWARD
from replan.publish.arena import ArenaEntry, write_arena
from replan.publish.folders import build_arguments
from replan.publish.harbor import write_harbor
from replan.publish.prompts import write_prompts
from replan.publish.sft import write_sft
from replan.publish.sft.from_run import write_sft_from_run
from replan.publish.sft.writing import Written
from replan.publish.space import write_space
from replan.serve.fast_start import import_openenv_quickly
from replan.tasks.loading import world_pack
from replan.tasks.pack import Pack
from replan.tasks.selection import Selection
from replan.tasks.task_list import read_task_list
from replan.worlds import WORLDS

_NOT_JSON_LINES = (".parquet", ".pq", ".csv", ".gz")
_ONE_OUTPUT = Group("What to write", validator=validators.LimitedChoice(1, 1))
File = Annotated[Path | None, Parameter(group=_ONE_OUTPUT, validator=validators.Path(dir_okay=False))]
Folder = Annotated[Path | None, Parameter(group=_ONE_OUTPUT)]
ForArena = Annotated[str | None, Parameter(group="With --arena")]


@dataclass(frozen=True, kw_only=True)
class ExportedTasks(Selection):
    first_seed: Annotated[int | None, Parameter(name="--seed")] = None
    level: Annotated[int | None, Parameter(parse=False)] = None  # the command takes several

    def __post_init__(self) -> None:
        """`of` checks the flags, once it has the levels."""

    def of(self, packs: Sequence[Pack], at_levels: Sequence[int]) -> list[Pack]:
        """The chosen tasks of each world. A count or a limit holds for each world and level."""
        flags = [vars(self) | {"level": level} for level in at_levels] or [vars(self)]
        parts = [Selection(**it) for it in flags]
        if not at_levels:  # as in `serve all`, a world that lacks the split is left out
            packs = [pack for pack in packs if self.split in pack.splits] or packs
        if self.task or self.tasks:
            return self._listed(packs, parts[0])
        return [pack.subset([it for part in parts for it in part.for_training(pack).ids()]) for pack in packs]

    def _listed(self, packs: Sequence[Pack], selection: Selection) -> list[Pack]:
        """Each id goes to the world that has it. The first world refuses those that none has."""
        listed: dict[Pack, list[str]] = {}
        for task_id in (*self.task, *(read_task_list(self.tasks) if self.tasks else ())):
            listed.setdefault(next((it for it in packs if it.offers(task_id)), packs[0]), []).append(task_id)
        return [
            replace(selection, task=tuple(ids), tasks=None).for_training(it) for it, ids in listed.items()
        ]


@dataclass(frozen=True, kw_only=True)
class SftFlags:
    """What the conversations show.

    Attributes
    ----------
    repairs
        Plant a faulty draft in each conversation, and work out its repair from the check. Implies --turns.
    turns
        Write a row for each reply, as a prompt and a completion, so that nothing else is in the loss.
    model
        A model's name or folder: count with its tokenizer, and say what its chat template would lose.
    from_run
        Write a run's own good episodes instead: a folder that replan eval wrote. Needs --min-reward.
    min_reward
        The least reward, from 0 to 1, of an episode that --from-run takes.
    """

    repairs: Annotated[bool, Parameter(negative="")] = False
    turns: Annotated[bool, Parameter(negative="")] = False
    model: str | None = None
    from_run: Path | None = None
    min_reward: float | None = None

    def check(self, sft: Path | None, chooses_tasks: bool) -> None:
        if not sft and self != SftFlags():
            raise _clash("--repairs, --turns, --model, --from-run and --min-reward need --sft.")
        if sft and sft.suffix.lower() in _NOT_JSON_LINES:
            raise ReplanError(
                f"Conversations are written as JSON Lines, so end {sft} in .jsonl.", "unknown_format"
            )
        if (self.from_run is None) != (self.min_reward is None):
            raise _clash("--from-run and --min-reward go together.")
        if self.from_run and (self.repairs or chooses_tasks):
            raise _clash("A run brings its own tasks and options, so --from-run takes none, nor --repairs.")


def _clash(message: str) -> ReplanError:
    return ReplanError(message, "clashing_options")


def command(
    world: Annotated[list[str], Parameter(negative="")],
    *,
    prompts: File = None,
    episodes: File = None,
    sft: File = None,
    harbor: Folder = None,
    arena: Folder = None,
    space: Folder = None,
    shown: Annotated[SftFlags | None, Parameter(name="*", group="With --sft")] = None,
    image: str | None = None,
    name: ForArena = None,
    dataset: ForArena = None,
    source: ForArena = None,
    pack: PackPath = None,
    which: Annotated[ExportedTasks | None, Parameter(name="*", group="Which tasks", negative="")] = None,
    level: Annotated[Several, Parameter(group="Which tasks")] = None,
    reward: RewardName | None = None,
    given: Annotated[OptionsButReward | None, Parameter(name="*")] = None,
    json: JsonFlag = False,
) -> None:
    """Write prompts, conversations, Harbor tasks, an Arena submission or a Space.

    Parameters
    ----------
    world
        One or more of the worlds that replan tasks lists, or all.
    prompts
        A file of single-turn prompts, for verl and trainers like it: .parquet, .jsonl or .json.
    episodes
        The same for whole episodes with checks, through verl's agent loop.
    sft
        A JSON Lines file of conversations that check and then submit the reference's plan.
    harbor
        A folder of Harbor tasks, for an agent with a shell.
    arena
        A folder with an OpenEnv Arena submission and its dataset. Needs --image.
    space
        A folder to upload as a Hugging Face Space.
    image
        The public image that the Arena runs, as in ghcr.io/owner/name:tag. With --harbor, one image for
        all tasks, which you build from the folder's Dockerfile.
    name
        The submission's id and name: by default replan-WORLD, with a digest of the export in the id.
    dataset
        Where on Hugging Face you will upload the folder, as owner/name. A ranking needs it.
    source
        The https address of your source code.
    level
        Generated tasks of these levels, as in 0-3,5. --count and --limit hold for each world and level.
    reward
        By default repaired, the one to train on. A Space, like any server, pays standard.
    """
    given, which, shown = given or OptionsButReward(), which or ExportedTasks(), shown or SftFlags()
    if (bool(arena) != bool(image) and not harbor) or (not arena and (name or dataset or source)):
        raise _clash(
            "--arena needs --image, which --harbor also takes. --name, --dataset and --source need --arena."
        )
    worlds, chooses_tasks = _worlds(world), which != ExportedTasks() or level is not None
    if len(worlds) > 1 and (pack or arena or space or shown.from_run):
        raise _clash("--pack, --arena, --space and --from-run each go with one world.")
    if space and chooses_tasks:
        raise _clash("A Space carries the whole pack. To serve a part, set its variable REPLAN_SPLIT.")
    shown.check(sft, chooses_tasks or (pack, reward, given) != (None, None, OptionsButReward()))
    options = replace(
        EpisodeOptions(**vars(given)), reward=reward or ("standard" if space else TRAINING_REWARD)
    )
    report: dict[str, Any] = {"path": str(prompts or episodes or sft or harbor or arena or space)}
    if sft and shown.from_run and shown.min_reward is not None:
        run, least = shown.from_run, shown.min_reward
        written = write_sft_from_run(sft, worlds[0], run, least, turns=shown.turns, model=shown.model)
        return _report_sft(report, written, shown, json)
    opened = [world_pack(each, pack) for each in worlds]
    chosen = opened if space else which.of(opened, levels(level))
    if sft:
        written = write_sft(sft, chosen, options, shown.repairs, turns=shown.turns, model=shown.model)
        return _report_sft(report, written, shown, json)
    if rows := prompts or episodes:
        write_prompts(rows, chosen, options, pack, episodes=not prompts)
    elif harbor:
        write_harbor(harbor, chosen, options, image)
    elif space:
        write_space(space, opened[0], options)
    elif arena and image:
        import_openenv_quickly()  # for the schema, which needs no Gradio
        options = replace(options, style="arena")
        entry = ArenaEntry(image, name, dataset, source)
        choice = write_arena(arena, opened[0], chosen[0].ids(), options, entry)
        chosen = [chosen[0].subset([task.id for task in choice.tasks])]
        report["too_long"] = [task.id for task in choice.too_long]
        report["build"] = _build_command(worlds[0], options, image, pack)
    tiers = Counter(tier for each in chosen for tier in each.tiers() for _ in each.ids(tier=tier))
    return _report(report, tiers, json)


def _worlds(words: list[str]) -> list[str]:
    names = " ".join(words).replace(",", " ").split() or [""]
    return list(dict.fromkeys(it for name in names for it in (WORLDS if name == "all" else [name])))


def _build_command(world: str, options: EpisodeOptions, image: str, pack: Path | None) -> str:
    """How to build an image that gives the prompts of this export. A Space's folder has all that it takes."""
    context = ["replan", "export", world, "--space", "image", *(["--pack", str(pack)] if pack else [])]
    build = ["docker", "build", "image", "--target", "arena", "--platform", "linux/amd64"]
    for name, value in build_arguments(world, options).items():
        build += ["--build-arg", f"{name}={value}"] if value else []
    return f"{shlex.join(context)} && {shlex.join([*build, '--tag', image.partition('@')[0]])}"


def _report_sft(report: dict[str, Any], written: Written, shown: SftFlags, json: bool) -> None:
    report |= {"rows": written.rows, "max_length": written.max_length}
    report |= {"lost": written.lost} if shown.model else {}
    _report(report, written.tiers, json, "episode" if shown.from_run else "task")
    if json:
        return
    whole = "" if shown.turns or shown.repairs else " and assistant_only_loss=True"
    counted_by = f"{shown.model}'s tokenizer" if shown.model else "a generous estimate"
    say(f"Train with max_length={written.max_length}{whole}: that holds the longest row, by {counted_by}.")
    for part, rows in written.lost.items():
        say(f"Its chat template loses {part}, in {rows} of {counted(written.rows, 'row')}.")
    if shown.model and not written.lost:
        say("Its chat template loses nothing.")


def _report(report: dict[str, Any], tiers: Counter[str], json: bool, noun: str = "task") -> None:
    if json:
        print_json(report | {"tasks": tiers.total(), "tiers": tiers})
        return
    counts = ", ".join(f"{count} {tier}" for tier, count in tiers.items())
    say(f"Wrote {report['path']}, with {counted(tiers.total(), noun)}: {counts}.")
    if too_long := report.get("too_long"):
        say(f"Passed over, as too long for the Arena's context: {', '.join(too_long)}.")
    if "build" in report:
        say(f"Build its image with:\n{report['build']}")
