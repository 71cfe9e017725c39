"""The exports and the example's configs, through verl's own classes. `.ci/trainers` runs this file.

Only the model is scripted: verl's config, dataset, reward manager, agent worker and tool parsers are real.
"""

import asyncio
import io
import json
import re
import sys
import threading
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import numpy
import pytest
import torch
from datasets import Dataset
from omegaconf import OmegaConf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from torchdata.stateful_dataloader import StatefulDataLoader
from transformers import PreTrainedTokenizerFast, Qwen3Config
from verl.experimental.agent_loop.agent_loop import AgentLoopWorker
from verl.protocol import DataProto
from verl.trainer import main_ppo
from verl.trainer.ppo.reward import load_reward_manager
from verl.trainer.ppo.utils import create_rl_dataset
from verl.utils.config import validate_config
from verl.utils.dataset.rl_dataset import collate_fn
from verl.workers.rollout.replica import TokenOutput

import replan
from replan.cli import app
from replan.sandbox import machine
from replan.tasks.pack_file import write_pack
from tests.refusals import refused
from tests.reward.test_dead_ends import LINGERING, ON_TIME, trap

ROOT = Path(__file__).parents[2]
TEMPLATE = (
    "{% if tools %}<|im_start|>system\n{{ tools | tojson }}<|im_end|>\n{% endif %}"
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{{ '<think>' if thinks }}{% endif %}"
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A folder with no weights, and a tokenizer that has a token for each byte."""
    folder = tmp_path_factory.mktemp("model")
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    by_byte = Tokenizer(models.BPE({letter: place for place, letter in enumerate(alphabet)}, []))
    by_byte.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    by_byte.decoder = decoders.ByteLevel()
    by_byte.add_special_tokens(["<|im_start|>", "<|im_end|>", "<|endoftext|>"])
    PreTrainedTokenizerFast(
        tokenizer_object=by_byte,
        eos_token="<|im_end|>",
        pad_token="<|endoftext|>",
        chat_template=TEMPLATE,
    ).save_pretrained(folder)
    Qwen3Config(architectures=["Qwen3ForCausalLM"]).save_pretrained(folder)
    return folder


class Script:
    """Stands where verl has its client of vLLM or SGLang."""

    def __init__(self, replies):
        self.replies, self.tokenizer = list(replies), None

    async def generate(self, **_):
        tokens = self.tokenizer.encode(self.replies.pop(0) + "<|im_end|>")
        return TokenOutput(token_ids=tokens, log_probs=[-1.0] * len(tokens))


@pytest.fixture
def roll_out(model, tmp_path, monkeypatch):
    """Export one task, and let verl play its row with these replies."""
    monkeypatch.chdir(ROOT)

    def run(task, replies, *, config="episodes", file="rows.parquet", flags=(), overrides=(), beside=()):
        (tmp_path / "ids").write_text(task.id)
        output = "--episodes" if config == "episodes" else "--prompts"
        words = ["export", task.world.name, output, tmp_path / file, "--tasks", tmp_path / "ids", *flags]
        app(list(map(str, words)), exit_on_error=False, result_action="return_value")
        settings = composed(config, f"actor_rollout_ref.model.path={model}", *overrides)
        script = Script(replies)
        worker = AgentLoopWorker(settings, script)
        script.tokenizer = worker.tokenizer
        rows = create_rl_dataset([str(tmp_path / file), *beside], settings.data, worker.tokenizer, None)
        batch = DataProto.from_single_dict(collate_fn([rows[0]]))
        played = asyncio.run(worker.generate_sequences(batch))
        assert not script.replies
        return played, batch, settings, worker.tokenizer

    return run


def composed(name, *overrides):
    """The config that the documented command gives verl. `--cfg job` prints it instead of training."""
    flags = ["--config-dir", str(ROOT / "examples" / "verl-configs"), "--config-name", name, "--cfg", "job"]
    with patch.object(sys, "argv", ["main_ppo", *flags, *overrides]), redirect_stdout(io.StringIO()) as text:
        main_ppo.main()
    return OmegaConf.create(text.getvalue())


def hermes(name, **arguments):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


def answers(played, tokenizer):
    """The text of a response that the model did not write."""
    tokens, mask = played.batch["responses"][0], played.batch["response_mask"][0]
    return tokenizer.decode(tokens[mask == 0], skip_special_tokens=True)


def paid(played):
    """The reward, which must lie on a token of the model's."""
    return pytest.approx(float((played.batch["rm_scores"] * played.batch["response_mask"]).sum()))


@pytest.fixture(params=["rail", "port", "network"])
def task(request):
    return replan.generate(request.param, 1, 0)


@pytest.mark.parametrize("name", ["single_turn", "episodes"])
def test_verl_accepts_the_configs(name):
    settings = composed(name)
    validate_config(settings, use_reference_policy=False, use_critic=False)
    rollout = settings.actor_rollout_ref.rollout
    assert rollout.prompt_length + rollout.response_length <= rollout.max_model_len


@pytest.mark.parametrize("file", ["rows.parquet", "rows.jsonl", "rows.json"])
def test_a_single_reply_is_scored_by_verls_reward_manager(roll_out, file):
    task = replan.load_pack("port").pick(split="starter", index=0)
    plan = replan.policy(task, "greedy")
    reply = f"Here:\n```json\n{json.dumps(plan)}\n```"
    played = roll_out(task, [reply], config="single_turn", file=file)
    assert scored(*played) == replan.grade(task, plan, "repaired").reward > 0


def scored(played, batch, settings, tokenizer):
    played.non_tensor_batch.update(batch.non_tensor_batch)

    async def score():
        return await load_reward_manager(settings, tokenizer).run_single(played)

    return asyncio.run(score())["reward_score"]


def test_thinking_that_the_template_opens_must_end_before_the_plan(roll_out, task):
    plan, thinks = json.dumps(task.reference.optimal_plan), ["+data.apply_chat_template_kwargs.thinks=true"]
    for reply, reward in ((plan, 0), (f"</think>{plan}", 1)):
        assert scored(*roll_out(task, [reply], config="single_turn", overrides=thinks)) == reward


def test_our_parquet_joins_the_rows_of_other_tasks(roll_out, task, tmp_path):
    other = {
        "data_source": "sums",
        "prompt": [{"role": "user", "content": "What is 6 + 7?"}],
        "reward_model": {"style": "rule", "ground_truth": "13"},
        "extra_info": {"split": "train", "index": 0},
    }
    Dataset.from_list([other]).to_parquet(tmp_path / "sums.parquet")
    call = hermes("submit_plan", plan=task.reference.optimal_plan)
    assert paid(roll_out(task, [call], beside=[str(tmp_path / "sums.parquet")])[0]) == 1


def test_an_episode_is_the_same_as_in_process(roll_out, task):
    best = task.reference.optimal_plan
    calls = [
        ("solve", {}),
        ("check_plan", {"orders": []}),
        ("check_plan", {"plan": []}),
        ("get_situation", {}),
    ]
    first = "\n".join(hermes(name, **arguments) for name, arguments in calls)
    replies = [first, hermes("check_plan", plan=best), hermes("submit_plan", plan=best)]
    played, _, _, tokenizer = roll_out(task, replies, flags=["--max-checks", 1, "--wording", "table"])

    episode = replan.Episode(task, max_checks=1, wording="table")
    prompt = tokenizer.decode(played.batch["prompts"][0], skip_special_tokens=True)
    assert episode.prompt in prompt
    assert '"name": "check_plan"' in prompt
    for call in [*calls, ("check_plan", {"plan": best})]:
        assert episode.step(*call).text in answers(played, tokenizer)
    assert paid(played) == 1
    assert played.non_tensor_batch["legal"] == numpy.ones(1)
    assert torch.equal(played.batch["rollout_log_probs"] != 0, played.batch["response_mask"] == 1)


def test_the_xml_format_carries_a_plan(roll_out, task):
    plan = json.dumps(task.reference.optimal_plan)
    function = f"<function=submit_plan>\n<parameter=plan>\n{plan}\n</parameter>\n</function>"
    call = f"<tool_call>\n{function}\n</tool_call>"
    played, *_ = roll_out(task, [call], overrides=["actor_rollout_ref.rollout.multi_turn.format=qwen3_coder"])
    assert paid(played) == 1


def test_a_program_runs_off_the_event_loop_and_its_proposal_is_submitted(roll_out, task):
    program, threads = f"print(6 * 7)\npropose({task.reference.optimal_plan!r})", []
    replies = [hermes("run_python", code=program), hermes("submit_plan", plan="proposed")]
    longer, run = ["data.max_prompt_length=16000"], machine.run
    with patch.object(machine, "run", lambda it: (threads.append(threading.current_thread()), run(it))[1]):
        played, _, _, tokenizer = roll_out(
            task, replies, flags=["--code", "--code-seconds", 2], overrides=longer
        )
    assert '"name": "run_python"' in tokenizer.decode(played.batch["prompts"][0])
    assert replan.Episode(task, code=True, code_seconds=2).run_python(program).text in answers(
        played, tokenizer
    )
    assert (paid(played), [it is threading.main_thread() for it in threads]) == (1, [False])


def test_a_loader_proves_the_tasks_of_the_batches_that_it_reads(roll_out, task, tmp_path, request):
    _, _, settings, tokenizer = roll_out(task, ["Hm."])
    rows = create_rl_dataset(str(tmp_path / "rows.parquet"), settings.data, tokenizer, None)
    proofs = request.getfixturevalue("empty_cache")
    [batch] = StatefulDataLoader(rows, collate_fn=collate_fn, num_workers=1)
    assert (batch["reward_model"][0]["ground_truth"], len(list(proofs.glob("*/*")))) == (task.id, 1)


def cost_as_penalty(grade):
    return -grade.cost


def test_the_loops_config_may_name_a_reward_function(roll_out, task, tmp_path):
    loops = OmegaConf.load(ROOT / "examples" / "verl-configs" / "agent_loops.yaml")
    loops[0].reward = {"_target_": "hydra.utils.get_method", "path": f"{__name__}.cost_as_penalty"}
    OmegaConf.save(loops, tmp_path / "loops.yaml")
    config = f"actor_rollout_ref.rollout.agent.agent_loop_config_path={tmp_path / 'loops.yaml'}"
    played, *_ = roll_out(task, [hermes("submit_plan", plan=task.reference.optimal_plan)], overrides=[config])
    assert paid(played) == -task.reference.optimal_cost


def test_only_the_first_submit_pays(roll_out, task):
    both = hermes("submit_plan", plan=[]) + hermes("submit_plan", plan=task.reference.optimal_plan)
    played, *_ = roll_out(task, [both], flags=["--reward", "dense"])
    assert paid(played) == replan.grade(task, [], "dense").reward


def test_a_rollout_ends_with_its_calls_or_at_a_reply_without_one(roll_out, task):
    for replies in (["Hm."], [hermes("get_situation")] * 2):
        played, *_ = roll_out(task, replies, flags=["--max-calls", 2])
        assert paid(played) == played.non_tensor_batch["submitted"][0] == 0


def test_a_call_that_runs_into_the_length_limit_is_not_submitted(roll_out, task):
    call = hermes("submit_plan", plan=task.reference.optimal_plan)
    played, *_ = roll_out(task, [call], overrides=[f"data.max_response_length={len(call)}"])
    assert paid(played) == 0


def test_a_live_episode_goes_on_after_a_commit(roll_out):
    task = replan.generate("port", 3, 0, live=True)
    episode, replies = replan.Episode(task, reward="repaired"), []
    while not episode.done:
        plan = replan.policy(episode, "greedy")
        replies.append(hermes("submit_plan", plan=plan))
        episode.submit(plan)
    played, _, _, tokenizer = roll_out(task, replies)
    assert episode.history[0].answer in answers(played, tokenizer)
    assert paid(played) == episode.reward > 0


def test_a_dead_end_is_left_out_of_the_loss(roll_out, tmp_path):
    task, pack = trap(), tmp_path / "trap.jsonl.gz"
    write_pack(pack, task.world, [task])
    for commit, learns in ((LINGERING, False), (ON_TIME, True)):
        replies = [hermes("submit_plan", plan=commit), "I give up."]
        played, *_ = roll_out(task, replies, flags=["--pack", pack, "--split", task.split])
        assert played.batch["response_mask"].any() == learns


@pytest.mark.parametrize("config", ["single_turn", "episodes"])
def test_a_prompt_that_verl_would_cut_is_found_as_the_file_is_read(roll_out, task, config):
    with refused("prompt_too_long") as caught:
        roll_out(task, [], config=config, overrides=["data.max_prompt_length=512"])
    assert "create_rl_dataset" in [entry.name for entry in caught.traceback]
    needed = re.search(r"to (\d+) or more", str(caught.value))[1]
    played, *_ = roll_out(task, ["Hm."], config=config, overrides=[f"data.max_prompt_length={needed}"])
    assert played.batch["attention_mask"][0][: int(needed)].sum() == int(needed) - 1


def test_a_stale_file_is_found_as_it_is_read(roll_out, task, tmp_path):
    _, _, settings, tokenizer = roll_out(task, ["Hm."], file="rows.jsonl")
    row = json.loads((tmp_path / "rows.jsonl").read_text())
    row["prompt"][0]["content"] = "The rules of another version."
    (tmp_path / "stale.jsonl").write_text(json.dumps(row))
    with refused("other_prompt"):
        create_rl_dataset(str(tmp_path / "stale.jsonl"), settings.data, tokenizer, None)


def test_without_our_dataset_the_loop_still_refuses_it(roll_out, task):
    with refused("prompt_too_long"):
        roll_out(task, [], overrides=["data.max_prompt_length=512", "data.custom_cls.path=null"])
