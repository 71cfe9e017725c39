"""Train a model with TRL's GRPO on replan's tasks, in process. It needs the extra `trl`.

    python examples/train_grpo.py --model Qwen/Qwen3-4B --curriculum rail port --max_steps 500
    python examples/train_grpo.py --model Qwen/Qwen3-4B --mix rail=2 port/level-3=1 --rows 900

Every field of `GRPOConfig` is a flag too. The model needs a tool-calling chat template that TRL knows.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from transformers import TrainerCallback
from transformers.trainer_utils import get_last_checkpoint
from trl import GRPOConfig, GRPOTrainer, TrlParser

import replan
from replan.integrations.trl import curriculum_dataset, environment_factory, progress_reward, task_dataset

MOST_STAGES = 5  # of a live task, each with its own calls


@dataclass
class Run:
    model: str = field(metadata={"help": "A model on the Hub, or a folder."})
    mix: list[str] | None = field(
        default=None, metadata={"help": "WORLD, WORLD/TIER or WORLD/level-N, each with =WEIGHT or without."}
    )
    rows: int | None = field(default=None, metadata={"help": "How many tasks to draw. A level needs it."})
    tasks: str | None = field(default=None, metadata={"help": "A file of the task ids to train on."})
    pack: list[str] | None = field(default=None, metadata={"help": "Your own packs, one for each world."})
    curriculum: list[str] | None = field(
        default=None, metadata={"help": "Worlds whose level follows the rewards, in place of a mix."}
    )
    live: bool = field(default=False, metadata={"help": "Make generated tasks live."})
    reward: str = "repaired"
    wording: str = field(default="default", metadata={"help": "The prompt's wording, or mixed."})
    max_checks: int = 3
    max_calls: int = 6
    code: bool = field(default=False, metadata={"help": "Let the model run Python. It needs the extra code."})
    code_seconds: float = 10


class SaveCurricula(TrainerCallback):
    """Keeps the curricula in each checkpoint."""

    def __init__(self, curricula):
        self.curricula = curricula

    def on_save(self, args, state, control, **_):
        if args.should_save:
            states = {world: curriculum.state() for world, curriculum in self.curricula.items()}
            path = Path(args.output_dir, f"checkpoint-{state.global_step}", "curricula.json")
            path.write_text(json.dumps(states))


def checkpoint_of(config):
    """The folder to resume from. The flag is text, and `true` means the last one in the output folder."""
    asked = str(config.resume_from_checkpoint or "false")
    if asked.lower() == "false":
        return None
    if asked.lower() != "true":
        return asked
    if not Path(config.output_dir).is_dir() or not (last := get_last_checkpoint(config.output_dir)):
        raise SystemExit(f"There is no checkpoint in {config.output_dir} to resume from.")
    return last


def open_curricula(worlds, config):
    config.shuffle_dataset = False  # a shuffle would draw a thousand tasks before the first reward
    config.ignore_data_skip = True  # a restored curriculum goes on from where it was
    if not config.resume_from_checkpoint:
        return {world: replan.Curriculum(world, seed=config.seed) for world in worlds}
    states = json.loads(Path(config.resume_from_checkpoint, "curricula.json").read_text())
    return {world: replan.Curriculum.restore(states[world]) for world in worlds}


def chosen_mix(run, packs):
    """By default the worlds of the task list, or else of the packs, or else rail and the port."""
    if run.mix:
        return {name: float(weight or 1) for name, _, weight in (part.partition("=") for part in run.mix)}
    listed = listed_worlds(run.tasks, packs) if run.tasks else []
    return dict.fromkeys(listed or packs or ("rail", "port"), 1)


def listed_worlds(path, packs):
    ids = Path(path).read_text(encoding="utf-8-sig").split()
    sources = packs or {world: world for world in ("rail", "port", "network")}
    return [world for world, source in sources.items() if any(map(replan.load_pack(source).offers, ids))]


def make_trainer(arguments: list[str] | None = None) -> GRPOTrainer:
    parser = TrlParser((Run, GRPOConfig))
    parser.set_defaults(max_completion_length=12_288)  # tool replies count, and TRL's 512 holds no episode
    run, config = parser.parse_args_and_config(arguments)
    if run.curriculum and (run.mix or run.rows or run.tasks or run.pack):
        parser.error("--curriculum takes the place of --mix, --rows, --tasks and --pack")

    config.resume_from_checkpoint = checkpoint_of(config)
    names = ("reward", "wording", "max_checks", "max_calls", "code", "code_seconds")
    options = {name: getattr(run, name) for name in names}
    packs = {replan.load_pack(path).world.name: path for path in run.pack or ()}
    curricula = open_curricula(run.curriculum, config) if run.curriculum else {}
    if curricula:
        dataset = curriculum_dataset(curricula, live=run.live, **options)
    else:
        which = {"packs": packs, "tasks": run.tasks, "seed": config.seed, "live": run.live}
        dataset = task_dataset(chosen_mix(run, packs), run.rows, **which, **options)
    worlds = curricula or dataset.unique("environment")
    live = run.live if curricula else True in dataset.unique("live")
    config.max_tool_calling_iterations = run.max_calls * (MOST_STAGES if live else 1)  # TRL sees no end
    factories = {it: environment_factory(it, packs.get(it), parallel=run.code, **options) for it in worlds}
    return GRPOTrainer(
        model=run.model,
        args=config,
        train_dataset=dataset,
        environment_factory=factories,
        reward_funcs=progress_reward(curricula),
        callbacks=[SaveCurricula(curricula)] if curricula else None,
    )


if __name__ == "__main__":
    trainer = make_trainer()
    trainer.train(resume_from_checkpoint=trainer.args.resume_from_checkpoint)
    trainer.save_model()
