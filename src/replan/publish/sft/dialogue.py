"""A conversation that is played as it is written, so that every answer in it is a real one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from replan.core.plans import compact
from replan.core.task import Task
from replan.episode.episode import Step
from replan.episode.options import EpisodeOptions
from replan.integrations._common import training_episode
from replan.sandbox import Outcome, Program

Message = dict[str, Any]
Asked = tuple[str, object]  # a tool, and its plan or program if it takes one
Ran = tuple[str | None, str]  # what a program proposed, and the answer to its call


class Dialogue:
    """It executes nothing, since runs are passed around: `ran` says what came of each program."""

    def __init__(
        self, task: Task, options: EpisodeOptions, system: str | None = None, ran: Iterable[Ran] = ()
    ) -> None:
        self.episode = training_episode(task, vars(options) | {"sandbox": self._recall})
        self._ran, self._recalled = iter(ran), ""
        self._messages: list[Message] = [{"role": "system", "content": system}] if system else []
        self._messages.append({"role": "user", "content": self.episode.prompt})
        self._taught: dict[int, Message] = {}  # by place: what was said, but for a planted draft

    def whole(self) -> dict[str, list[Message]]:
        if self.episode.options.style == "arena":
            return {"messages": self._messages[:-1]}
        # A trainer that has no signal for the end stops a rollout at the first reply without a call. But
        # gpt-oss's template drops all the reasoning before such a reply.
        reasons = any(reply["content"] or "thinking" in reply for reply in self._taught.values())
        closing = [] if reasons else [{"role": "assistant", "content": "The plan is submitted."}]
        return {"messages": self._messages + closing}

    def turns(self) -> Iterator[dict[str, list[Message]]]:
        """Each reply to learn, after all that came before it. A trainer's loss is then on it alone."""
        for place, reply in self._taught.items():
            yield {"prompt": self._messages[:place], "completion": [reply]}

    def ask(self, tool: str, plan: object, why: str = "", planted: object = None) -> None:
        """One call, after a few words of reasoning. Play goes on as if it had held the `planted` plan."""
        place, said = len(self._messages), plan if planted is None else planted
        if self.episode.options.style == "tools":
            taught = self._calling([(tool, plan)], why)
            self.call([(tool, said)], why)
        else:  # a reply is one object and nothing else, so the words are its thinking
            taught = _saying(compact({"tool": tool, "plan": plan}), why)
            self.reply(compact({"tool": tool, "plan": said}), why)
        self._taught[place] = taught

    def call(self, asked: Sequence[Asked], text: str = "", reasoning: str = "") -> None:
        """A reply in the tools style."""
        reply = self._add(self._calling(asked, text, reasoning))
        for call in reply["tool_calls"]:
            name, answer = call["function"]["name"], self._answer(self.episode.step(**call["function"]))
            self._messages.append(
                {"role": "tool", "tool_call_id": call["id"], "name": name, "content": answer}
            )

    def reply(self, text: str, reasoning: str = "") -> None:
        """A reply in the arena style."""
        reply = self._add(_saying(text, reasoning))
        self._messages.append({"role": "user", "content": self._answer(self.episode.reply(reply["content"]))})

    def _recall(self, _: Program) -> Outcome:
        proposal, self._recalled = next(self._ran, (None, ""))
        return Outcome("", "done", 0, proposal)

    def _answer(self, step: Step) -> str:
        answer, self._recalled = self._recalled or step.text, ""
        return answer

    def _arguments(self, tool: str, value: object) -> dict[str, object]:
        if value is None:
            return {}
        if self.episode.options.code and not isinstance(value, str):
            value = compact(value)  # the tools then ask for text
        return {"code" if tool == "run_python" else "plan": value}

    def _add(self, reply: Message) -> Message:
        self._taught[len(self._messages)] = reply
        self._messages.append(reply)
        return reply

    def _calling(self, asked: Sequence[Asked], text: str, reasoning: str = "") -> Message:
        calls = [
            {
                "id": f"call{number:05}",  # Mistral's template wants nine letters or digits
                "type": "function",
                "function": {"name": tool, "arguments": self._arguments(tool, value)},
            }
            for number, (tool, value) in enumerate(asked, len(self._messages))
        ]
        # gpt-oss's template reads `thinking`, and refuses it beside a text.
        thought = {"reasoning_content": reasoning, "thinking": "" if text else reasoning} if reasoning else {}
        return {"role": "assistant", "content": text, **thought, "tool_calls": calls}


def _saying(text: str, reasoning: str) -> Message:
    return {
        "role": "assistant",
        "content": f"<think>\n{reasoning}\n</think>\n\n{text}" if reasoning else text,
    }
