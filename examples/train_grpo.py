"""Train a model with TRL's GRPO on replan's tasks, in process. It needs the extra `trl`.

    python examples/train_grpo.py --model Qwen/Qwen3-4B --mix rail=2 port=2 rail/starter=1 --output_dir run

Every field of `GRPOConfig` is a flag too. The model needs a tool-calling chat template that TRL knows.
"""

from dataclasses import dataclass, field

from trl import GRPOConfig, GRPOTrainer, TrlParser

from replan.integrations.trl import environment_factory, task_dataset


@dataclass
class Run:
    model: str = field(metadata={"help": "A model on the Hub, or a folder."})
    mix: list[str] = field(
        default_factory=lambda: ["rail=1", "port=1"],
        metadata={"help": "WORLD=WEIGHT or WORLD/TIER=WEIGHT, as many as you like."},
    )
    max_checks: int = 3
    max_calls: int = 6


def make_trainer(arguments: list[str] | None = None) -> GRPOTrainer:
    parser = TrlParser((Run, GRPOConfig))
    parser.set_defaults(
        max_completion_length=12_288
    )  # tool replies count too, and TRL's 512 holds no episode
    run, config = parser.parse_args_and_config(arguments)
    config.max_tool_calling_iterations = run.max_calls  # TRL cannot tell that an episode has ended

    mix = {name: float(weight or 1) for name, _, weight in (part.partition("=") for part in run.mix)}
    options = {"reward": "dense", "max_checks": run.max_checks, "max_calls": run.max_calls}
    dataset = task_dataset(mix, seed=config.seed, **options)
    factories = {world: environment_factory(world, **options) for world in dataset.unique("environment")}
    return GRPOTrainer(model=run.model, args=config, train_dataset=dataset, environment_factory=factories)


if __name__ == "__main__":
    trainer = make_trainer()
    trainer.train(resume_from_checkpoint=trainer.args.resume_from_checkpoint)
    trainer.save_model()
