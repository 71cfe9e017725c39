"""A taskset for verifiers, with the harness that plays its episodes in verifiers' own process.

Its other harnesses reach tools through servers, and answer a malformed call without the episode's knowing.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import httpx
import openai
import verifiers.v1 as vf
from anyio import to_thread
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.harnesses.utils.compaction import is_context_overflow

from replan.core.errors import ReplanError
from replan.episode.echoes import NO_REPLY, echoed_arguments, echoed_name
from replan.episode.episode import Episode
from replan.episode.options import OPTION_NAMES, EpisodeOptions
from replan.episode.tools import function_tools
from replan.episode.wordings import require_wording
from replan.grading.rewards import RewardName
from replan.integrations._common import TRAINING_REWARD, answer_to, training_episode
from replan.tasks.loading import world_pack
from replan.tasks.selection import Selection

_OUTCOME = "replan"  # in a trace's info

_tls = cache(httpx.create_ssl_context)  # making one for each rollout would stall the event loop


class ReplanConfig(vf.TasksetConfig, EpisodeOptions):
    """Which tasks, beside the episode's options."""

    world: str = "rail"
    pack: Path | None = None
    """A pack of your own."""
    split: str | None = None
    """train by default. A held-out task comes only if its split is named."""
    tier: str | None = None
    tasks: Path | None = None
    """A file of the only ids to take."""
    level: int | None = None
    """Generated tasks of this level."""
    count: int | None = None
    """How many of the level: 100 by default."""
    seed: int | None = None
    """Of the level's first task."""
    live: bool = False
    reward: RewardName = TRAINING_REWARD


class ReplanData(vf.TaskData):
    """What a worker needs to rebuild the episode. Traces store it, so it holds no answer."""

    world: str
    pack: str | None = None
    tier: str
    options: dict[str, Any]


class ReplanTask(vf.Task[ReplanData]):
    @vf.reward
    async def episode_reward(self, trace: vf.Trace) -> float:
        if _is_dead_end(trace):  # a rollout that fails is neither scored nor learnt from
            raise vf.TaskError("A dead end: the news left no legal plan, which says nothing of the model.")
        return float(trace.info[_OUTCOME]["reward"])

    @vf.metric
    async def episode_figures(self, trace: vf.Trace) -> dict[str, float]:
        return {name: trace.info[_OUTCOME][name] for name in ("submitted", "legal", "checks_used")}


class ReplanTaskset(vf.Taskset[ReplanTask, ReplanConfig]):
    def load(self) -> Iterator[ReplanTask]:
        config = self.config
        options = config.model_dump(include=set(OPTION_NAMES))
        pack = world_pack(config.world, config.pack)
        require_wording(pack.world, config.wording)
        choice = config.model_dump(include={"split", "tier", "tasks", "level", "count", "live"})
        for task in Selection(**choice, first_seed=config.seed).for_training(pack):
            data = ReplanData(
                id=task.id,
                name=task.id,
                prompt=training_episode(task, options).prompt,
                world=config.world,
                pack=str(config.pack.resolve()) if config.pack else None,
                tier=task.tier,
                options=options,
            )
            yield ReplanTask(data, config.task)


class ReplanHarness(vf.Harness[vf.HarnessConfig]):
    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False  # programs run in our sandbox, which has no access to the runtime
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: ReplanData,
    ) -> vf.ProgramResult:
        # In threads, since a proof or a program takes seconds.
        episode = await to_thread.run_sync(_episode_of, data)
        _record(trace, episode)
        messages = [{"role": "system", "content": data.system_prompt}] if data.system_prompt else []
        messages.append({"role": "user", "content": data.prompt})
        request: dict[str, Any] = {"model": ctx.model, "messages": messages}
        if episode.options.style == "tools":
            request["tools"] = function_tools(episode.task.world, options=episode.options)
        local = openai.DefaultAsyncHttpxClient(verify=_tls(), trust_env=False)  # loopback needs no proxy
        async with openai.AsyncOpenAI(
            base_url=endpoint, api_key=secret, timeout=None, http_client=local
        ) as client:
            while not episode.done and await _replies(client, request, trace):
                said = trace.assistant_messages[-1]
                answers = await to_thread.run_sync(_answers, episode, said, trace.is_truncated)
                messages += [_echo(said), *map(message_to_wire, answers)]
                _record(trace, episode)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class ReplanEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())  # or a cloud sandbox is started


class ReplanEnv(vf.Env[ReplanEnvConfig]):
    def __init__(self, config: ReplanEnvConfig) -> None:
        super().__init__(config)
        if (
            config.agent_harnesses()["agent"].id != config.taskset.id
            or config.agent.runtime.type != "subprocess"
        ):
            raise ReplanError(
                "replan plays in this process, with its own harness and the subprocess runtime. For an agent "
                "with a shell, use replan export --harbor.",
                "clashing_options",
            )

    async def run(self, task: ReplanTask, agents: vf.Agents) -> None:
        await agents.agent.run(task)

    def complete(self, episode: vf.Episode) -> bool:
        """A run that resumes does not play a dead end again."""
        return bool(episode.ok) or any(map(_is_dead_end, episode.traces))


def _episode_of(data: ReplanData) -> Episode:
    return training_episode(world_pack(data.world, data.pack)[data.id], data.options)


async def _replies(client: openai.AsyncOpenAI, request: dict[str, Any], trace: vf.Trace) -> bool:
    """Ask for the next reply, which verifiers puts in the trace. False at a limit, or a full context."""
    try:
        await client.chat.completions.with_raw_response.create(**request)
    except openai.APIStatusError as error:
        if trace.stop_condition or is_context_overflow(error):
            return False
        raise
    return True


def _answers(episode: Episode, said: vf.AssistantMessage, cut_off: bool) -> list[vf.Message]:
    if not said.tool_calls:
        return [vf.UserMessage(content=episode.reply(said.content or "", cut_off=cut_off).text)]
    return [
        vf.ToolMessage(
            tool_call_id=call.id,
            name=call.name,
            content=answer_to(episode, call.name, call.arguments, said.content or "", cut_off),
        )
        for call in said.tool_calls
    ]


def _echo(said: vf.AssistantMessage) -> dict[str, Any]:
    """The reply as it goes back. A server that refused it would spare the model its penalty."""
    message: dict[str, Any] = message_to_wire(said)
    for sent, call in zip(message.get("tool_calls", ()), said.tool_calls or (), strict=True):
        sent["function"] = {"name": echoed_name(call.name), "arguments": echoed_arguments(call.arguments)}
    if not (said.tool_calls or said.content or said.reasoning_content):
        message["content"] = NO_REPLY
    return message


def _record(trace: vf.Trace, episode: Episode) -> None:
    """After every reply, since a time limit may end the rollout at any."""
    trace.info[_OUTCOME] = {
        "reward": episode.reward,
        "end_reason": episode.end_reason,
        "dead_end": episode.dead_end,
        "submitted": episode.grade is not None,
        "legal": episode.grade is not None and episode.grade.legal,
        "checks_used": episode.checks_used,
    }


def _is_dead_end(trace: vf.Trace) -> bool:
    return bool(trace.info.get(_OUTCOME, {}).get("dead_end"))
