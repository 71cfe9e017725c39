"""Prompts in the columns that verl reads: for one reply, or for a whole episode."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from replan.core.errors import ReplanError
from replan.core.task import Task
from replan.episode.options import EpisodeOptions
from replan.files.rows import rows_writer
from replan.integrations._common import require_tools_style, training_episode
from replan.integrations.verl import AGENT_NAME, SOURCE_PREFIX, single_turn_prompt
from replan.publish.licences import licence_lines
from replan.tasks.pack import Pack
from replan.tasks.selection import require_training


def write_prompts(
    path: Path,
    packs: Sequence[Pack],
    options: EpisodeOptions,
    pack_path: Path | None,
    *,
    episodes: bool = False,
) -> None:
    """Write a row for each task of `packs`, with its id and never its answer, which is looked up by that id.

    It may hold `eval` tasks, for validation.
    """
    write = rows_writer(path, (".parquet", ".jsonl", ".json"))
    if episodes:
        require_tools_style(options, "verl")
    elif (options.style, options.max_checks, options.max_calls) != ("tools", None, None):
        raise ReplanError(
            "A single-turn prompt has no style, and no limit on checks or calls. Use --episodes.",
            "clashing_options",
        )
    licences = {pack: " ".join(licence_lines(pack)) for pack in packs}

    code = {"code": True, "code_seconds": float(options.code_seconds)} if options.code else {}

    def row(index: int, pack: Pack, task: Task) -> dict[str, Any]:
        if task.split != "eval":
            require_training(task)
        episode = training_episode(task, vars(options))
        prompt = episode.prompt if episodes else single_turn_prompt(episode)
        limits = {"detail": options.detail, "max_checks": options.checks, "max_calls": options.calls}
        return {
            "data_source": SOURCE_PREFIX + pack.world.name,
            "prompt": [{"role": "user", "content": prompt}],
            "ability": "planning",
            "reward_model": {"style": "rule", "ground_truth": task.id},
            "extra_info": {
                "index": index,
                "split": task.split,
                "tier": task.tier,
                "reward": options.reward,
                "wording": episode.wording,
                "pack": str(pack_path.resolve()) if pack_path else "",
                "pack_checksum": "" if pack.needs_proof(task.id) else pack.manifest.checksum,
                **(limits if episodes else {}),
                **code,
            },
            "licence": licences[pack],
            **({"agent_name": AGENT_NAME} if episodes else {}),
        }

    tasks = ((pack, task) for pack in packs for task in pack)
    write(row(index, pack, task) for index, (pack, task) in enumerate(tasks))
