"""The classes that verl loads: a dataset that checks its rows, and a tool loop that plays an episode."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

from verl.experimental.agent_loop.tool_agent_loop import AgentState, ToolAgentLoop
from verl.tools.schemas import OpenAIFunctionToolSchema, ToolResponse
from verl.utils.dataset.rl_dataset import RLHFDataset

from replan.core.errors import ReplanError
from replan.core.plans import without_thinking
from replan.episode.episode import Episode
from replan.episode.options import OPTION_NAMES, EpisodeOptions
from replan.episode.tools import function_tools
from replan.grading.grade import Reward
from replan.integrations._common import TRAINING_REWARD, PackPath, training_episode
from replan.integrations.verl import AGENT_NAME, SOURCE_PREFIX, code_options, prove_rows, row_task
from replan.tasks.pool import CORES
from replan.worlds import WORLDS

__all__ = ["CheckedDataset", "EpisodeLoop"]

_PROGRAMS = ThreadPoolExecutor(CORES)  # their own threads, as verl tokenizes on the event loop's


class CheckedDataset(RLHFDataset):  # type: ignore[misc]
    """Refuses overlong and stale rows as the files are read. In a rollout, verl would log that and go on."""

    def maybe_filter_out_long_prompts(self, dataframe: Any = None) -> Any:
        longest, samples = (0, ""), {}
        for row in dataframe:
            if row["data_source"].startswith(SOURCE_PREFIX):
                info, task_id = row["extra_info"], row["reward_model"]["ground_truth"]
                longest = max(longest, (len(self._tokens(row)), task_id))
                if not info.get("pack"):  # only the config knows where a user's own has moved
                    kind = info.get("pack_checksum"), info.get("code"), task_id.endswith("-live")
                    samples[row["data_source"], kind] = row
        if longest[0] >= self.max_prompt_length:
            raise _too_long(longest[1], f"to {longest[0] + 1} or more")
        for row in samples.values():
            _episode_of(row, row["prompt"])
        return super().maybe_filter_out_long_prompts(dataframe)

    def __getitem__(self, item: int) -> Any:
        row = super().__getitem__(item)
        if row["data_source"].startswith(SOURCE_PREFIX):  # `compute_score` sees only the reply
            row["extra_info"]["thinking"] = self._opens_thinking
        return row

    def __getitems__(self, items: list[int]) -> list[Any]:
        """A batch, with its generated tasks in the cache. verl's loaders read many steps ahead."""
        rows = [self[item] for item in items]
        prove_rows(rows, self.config.get("dataloader_num_workers") or 1)
        return rows

    @cached_property
    def _opens_thinking(self) -> bool:
        tokens = self._tokens({"prompt": [{"role": "user", "content": "Plan."}]})
        return without_thinking(self.tokenizer.decode(tokens[-8:])) is None

    def _tokens(self, row: dict[str, Any]) -> Any:
        tools = None
        if row.get("agent_name") == AGENT_NAME:
            world = WORLDS[row["data_source"].removeprefix(SOURCE_PREFIX)]
            tools = function_tools(world, "plain", EpisodeOptions(**code_options(row["extra_info"])))
        how = {**self.apply_chat_template_kwargs, "tokenize": True, "return_dict": False}
        return self.tokenizer.apply_chat_template(row["prompt"], tools, add_generation_prompt=True, **how)


class EpisodeLoop(ToolAgentLoop):  # type: ignore[misc]
    """Plays one row of `replan export --episodes`. verl makes a loop for each rollout.

    verl's own tools would be made anew for every call, have their answers cut to 256 characters, and have no
    way to end a rollout or to pay for it.
    """

    def __init__(
        self, *args: Any, pack: PackPath | None = None, reward: Reward | None = None, **keywords: Any
    ) -> None:
        super().__init__(*args, **keywords)
        self._pack, self._reward = pack, reward
        self._answers: dict[int, str] = {}  # by the identity of the call

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> Any:
        start = partial(_episode_of, row, row["raw_prompt"], self._pack, self._reward)
        episode = self._episode = await self.loop.run_in_executor(None, start)
        self._offer_tools(episode)
        output = await super().run(sampling_params, **row)
        output.reward_score = episode.reward
        if episode.dead_end:  # the news left no legal plan, so there is nothing to learn
            output.response_mask = [0] * len(output.response_mask)
        output.extra_fields["reward_extra_info"] = {
            "acc": episode.reward,  # the name that verl's reports look for
            "submitted": float(episode.grade is not None),
            "legal": float(episode.grade is not None and episode.grade.legal),
        }
        return output

    def _offer_tools(self, episode: Episode) -> None:
        world = episode.task.world
        self.tool_schemas = function_tools(world, "plain", episode.options)
        # verl's parsers convert arguments by these types, and leave text as it was written.
        self.tools = {
            tool["function"]["name"]: SimpleNamespace(tool_schema=OpenAIFunctionToolSchema(**tool))
            for tool in function_tools(world, "text", episode.options)
        }
        self.max_parallel_calls = None  # or all but the first call of a reply are dropped

    async def _handle_pending_state(self, agent_data: Any, sampling_params: dict[str, Any]) -> Any:
        state = await super()._handle_pending_state(agent_data, sampling_params)
        if len(agent_data.prompt_ids) >= self.prompt_length:  # verl would cut off the rules and go on
            raise _too_long(self._episode.task.id, f"above {self.prompt_length}")
        return state

    async def _handle_processing_tools_state(self, agent_data: Any) -> Any:
        for call in agent_data.tool_calls:
            threads = _PROGRAMS if call.name == "run_python" else None
            step = await self.loop.run_in_executor(threads, self._episode.step, call.name, call.arguments)
            if step.done:  # the reward lands on the last token, which must be the model's to count
                return AgentState.TERMINATED
            self._answers[id(call)] = step.text
        return await super()._handle_processing_tools_state(agent_data)

    async def _call_tool(self, tool_call: Any, *_: object) -> tuple[Any, None, dict[str, Any]]:
        return ToolResponse(text=self._answers.pop(id(tool_call))), None, {}


def _episode_of(
    row: dict[str, Any], prompt: Any, pack: PackPath | None = None, reward: Reward | None = None
) -> Episode:
    info = row["extra_info"]
    task = row_task(row["data_source"], row["reward_model"]["ground_truth"], info, pack)
    options = {name: info[name] for name in OPTION_NAMES if info.get(name) is not None}
    episode = training_episode(task, options | {"reward": reward or options.get("reward", TRAINING_REWARD)})
    plays = row.get("agent_name") == AGENT_NAME
    if plays and not any(episode.prompt in str(message["content"]) for message in prompt):
        problem = f"The row's prompt is not that of {task.id}. Export it again with --episodes."
        raise ReplanError(problem, "other_prompt")
    return episode


def _too_long(task_id: str, advice: str) -> ReplanError:
    message = f"The prompt of {task_id} does not fit. Raise data.max_prompt_length {advice}."
    return ReplanError(message, "prompt_too_long")
