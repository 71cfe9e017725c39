"""Real training steps on the CPU. `.ci/trainers` runs this file, which needs the extra `trl`.

A model of two small layers learns a few exported conversations by heart, which is enough to call the tools
and to earn rewards that differ. Then the example trains it.
"""

import json

import pytest
import torch
from datasets import load_dataset
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM
from transformers.utils import get_json_schema
from trl import SFTConfig, SFTTrainer
from trl.chat_template_utils import qwen2_5_chat_template

import replan
from examples.train_grpo import make_trainer
from replan.episode.options import EpisodeOptions
from replan.episode.tools import tools_of
from replan.integrations.trl import environment_factory
from replan.publish.sft import write_sft
from replan.tasks.pack_file import write_pack

WORLDS = ("rail", "port")
IDS = [replan.generate(world, 0, seed).id for world in WORLDS for seed in (0, 1)]
ON_CPU = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False, "save_strategy": "no"}


def trl_tools():
    environment = environment_factory("rail")()
    return [get_json_schema(getattr(environment, name)) for name in sorted(tools_of(EpisodeOptions()))]


@pytest.fixture(scope="module")
def conversations(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sft")
    written = []
    for world in WORLDS:
        pack, path = replan.load_pack(world), folder / f"{world}.jsonl"
        chosen = pack.subset(list(filter(pack.offers, IDS)))
        write_sft(path, [chosen], EpisodeOptions(max_checks=3, max_calls=6))
        written += path.read_text().splitlines()
    (folder / "both.jsonl").write_text("\n".join(written))
    loaded = load_dataset("json", data_files=str(folder / "both.jsonl"), split="train", cache_dir=str(folder))
    return loaded, [json.loads(line) for line in written]


def tiny_tokenizer(rows):
    """It does not split at spaces, so a rule or a whole call is one token, and the steps are quick."""
    markers = ["<|im_start|>", "<|im_end|>", "<|endoftext|>"]
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    bpe.decoder = decoders.ByteLevel()
    texts = [line for row in rows for message in row["messages"] for line in message["content"].splitlines()]
    calls = [call["function"] for row in rows for m in row["messages"] for call in m.get("tool_calls", [])]
    tools = trl_tools() + [tool for row in rows for tool in row["tools"]]
    texts += [json.dumps(often) for often in calls + tools] * 10
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    bpe.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=3000, special_tokens=markers, initial_alphabet=alphabet)
    )
    bpe.add_tokens(["<tool_call>\n", "\n</tool_call>", "assistant\n", "\n"])
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe, eos_token=markers[1], pad_token=markers[2], chat_template=qwen2_5_chat_template
    )


@pytest.fixture(scope="module")
def warm_model(conversations, tmp_path_factory):
    loaded, rows = conversations
    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer(rows)
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "head_dim": 32}
    config = Qwen3Config(
        vocab_size=len(tokenizer),
        num_attention_heads=2,
        num_key_value_heads=2,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
        **shape,
    )
    settings = SFTConfig(
        str(folder),
        max_steps=60,
        learning_rate=1e-2,
        per_device_train_batch_size=1,
        max_length=None,
        assistant_only_loss=True,
        logging_steps=20,
        disable_tqdm=True,
        **ON_CPU,
    )
    trainer = SFTTrainer(Qwen3ForCausalLM(config), settings, train_dataset=loaded, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()
    return folder


@pytest.mark.parametrize("world", WORLDS)
def test_trl_shows_the_same_tools_as_the_warm_starts_and_evaluation(conversations, world):
    shown = {json.dumps(row["tools"]) for row in conversations[1]}
    assert shown == {json.dumps(trl_tools())} == {json.dumps(replan.tools(world))}


@pytest.mark.parametrize("parallel", [False, True])
def test_trl_shows_the_tools_of_code_play(parallel):
    environment = environment_factory("rail", code=True, parallel=parallel)()
    tools = replan.tools("rail", code=True)
    shown = [get_json_schema(getattr(environment, tool["function"]["name"])) for tool in tools]
    assert json.dumps(shown) == json.dumps(tools)


def test_datasets_loads_the_conversations_unchanged(conversations):
    """Arrow can pad objects to one shape, which would teach a model keys with null values."""
    loaded, rows = conversations
    assert list(loaded) == rows


def trainer_for(model, folder, flags):
    flags += f" --model {model} --output_dir {folder} --num_generations 4 --per_device_train_batch_size 8"
    flags += " --max_completion_length 300 --learning_rate 1e-4 --logging_steps 1 --temperature 0.8"
    on_cpu = [word for name, value in ON_CPU.items() for word in (f"--{name}", str(value))]
    return make_trainer(on_cpu + flags.split())


def logged(trainer):
    return [entry for entry in trainer.state.log_history if "reward" in entry]


def test_grpo_steps_play_episodes_and_change_the_weights(warm_model, tmp_path):
    (tmp_path / "ids").write_text("\n".join(IDS))
    trainer = trainer_for(
        warm_model, tmp_path, f"--tasks {tmp_path}/ids --max_steps 3 --shuffle_dataset False"
    )
    before = [weights.clone() for weights in trainer.model.parameters()]
    trainer.train()

    for tools in trainer._env_tools.values():
        assert [tool.__name__ for tool in tools] == ["check_plan", "get_situation", "submit_plan"]
    episodes = [environment.episode for environment in trainer.environments]
    assert [episode.task for episode in episodes] == [episodes[0].task] * 4 + [episodes[4].task] * 4
    assert {episode.task.world.name for episode in episodes} == set(WORLDS)
    assert {episode.options.reward for episode in episodes} == {"repaired"}
    *_, last = steps = logged(trainer)
    assert len(steps) == 3
    assert last["reward"] == pytest.approx(sum(episode.reward for episode in episodes) / 8, abs=1e-6)
    grades = [episode.grade for episode in episodes if episode.grade]
    assert (last["submit_share"], last["legal_share"]) == (len(grades) / 8, sum(g.legal for g in grades) / 8)
    assert (last["tied_groups"], last["level"]) == (last["frac_reward_zero_std"], 0)
    assert any(step["reward"] > 0 and step["grad_norm"] > 0 for step in steps)
    assert not all(map(torch.equal, before, trainer.model.parameters()))


@pytest.mark.parametrize("world", ["rail", "network"])
def test_trls_loop_runs_a_program_and_then_submits_its_proposal(warm_model, tmp_path, monkeypatch, world):
    task = replan.generate(world, 0, 0)
    (tmp_path / "ids").write_text(task.id)
    flags = f"--tasks {tmp_path}/ids --rows 2 --max_steps 1 --code"
    trainer, plan = trainer_for(warm_model, tmp_path, flags), task.reference.optimal_plan
    calls = [("run_python", {"code": f"propose({plan!r})"}), ("submit_plan", {"plan": "proposed"})]
    said = [{"type": "function", "function": {"name": name, "arguments": given}} for name, given in calls]
    loop = trainer._tool_call_loop

    def scripted(prompts, prompt_ids, completion_ids, completions, *more):
        for completion in completions:
            completion[0]["tool_calls"] = said
        return loop(prompts, prompt_ids, completion_ids, completions, *more)

    monkeypatch.setattr(trainer, "_tool_call_loop", scripted)
    trainer.max_completion_length = 2000
    trainer.train()
    assert [environment.episode.reward for environment in trainer.environments] == [1] * 8


def test_your_own_pack_takes_the_place_of_the_mix(warm_model, tmp_path):
    task = replan.generate("port", 0, 7)
    write_pack(tmp_path / "own", task.world, [task])
    trainer = trainer_for(warm_model, tmp_path, f"--pack {tmp_path}/own")
    assert list(trainer.train_dataset["task_id"]) == [task.id]


def test_the_curriculum_hears_the_rewards_and_resumes(warm_model, tmp_path, monkeypatch):
    told, tell = [], replan.Curriculum.tell
    monkeypatch.setattr(replan.Curriculum, "tell", lambda *news: (told.append(news[1:]), tell(*news)))
    flags = "--curriculum port --save_strategy steps --save_steps 2"
    first = trainer_for(warm_model, tmp_path, f"{flags} --max_steps 2")
    first.train()
    assert [len(rewards) for _, rewards in told] == [4] * 4
    assert told[-1][1] == [environment.get_reward() for environment in first.environments[4:]]

    checkpoint = tmp_path / "checkpoint-2"
    saved = replan.Curriculum.restore(json.loads((checkpoint / "curricula.json").read_text())["port"])
    second = trainer_for(warm_model, tmp_path, f"{flags} --max_steps 3 --resume_from_checkpoint true")
    second.train(resume_from_checkpoint=second.args.resume_from_checkpoint)
    played = {environment.episode.task.id for environment in second.environments}
    assert played <= {replan.generate("port", *saved.next()).id for _ in range(10)}
    assert len(logged(second)) == 3
