"""Single-turn prompts as Parquet, in the columns that verl reads."""

from pathlib import Path

from replan.core.errors import ReplanError, require_extra
from replan.core.files import replacing
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.integrations.verl import SOURCE_PREFIX, single_turn_prompt
from replan.publish.licences import licence_lines


def write_prompts(
    path: Path, pack: Pack, ids: list[str], options: EpisodeOptions, pack_path: Path | None
) -> None:
    """A row holds a task's id and never its answer: `compute_score` looks the task up in the pack."""
    require_extra("data", "polars")
    import polars

    if options != EpisodeOptions(reward=options.reward, detail=options.detail):
        raise ReplanError(
            "A single-turn prompt has no style and no limits: only --reward and --detail apply."
        )
    licence = " ".join(licence_lines(pack))
    rows = []
    for index, task_id in enumerate(ids):
        task = pack[task_id]
        _ = task.reference  # a task that cannot be graded fails here, and not in a training run
        rows.append(
            {
                "data_source": SOURCE_PREFIX + pack.world.name,
                "prompt": [{"role": "user", "content": single_turn_prompt(task, options.detail)}],
                "ability": "planning",
                "reward_model": {"style": "rule", "ground_truth": task.id},
                "extra_info": {
                    "index": index,
                    "split": task.split,
                    "tier": task.tier,
                    "reward": options.reward,
                    "pack": str(pack_path.resolve()) if pack_path else "",
                    "pack_checksum": pack.manifest.checksum,
                },
                "licence": licence,
            }
        )
    with replacing(path) as draft:
        polars.DataFrame(rows).write_parquet(draft)
