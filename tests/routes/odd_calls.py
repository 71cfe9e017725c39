"""Calls as models really write them, each with what it must cost. All are for the rail world."""

import json
from typing import NamedTuple

CALL, CHECK, PAYS = "a call", "a check", "pays 1"


class Odd(NamedTuple):
    name: str
    arguments: str  # as written
    outcome: str

    @property
    def decoded(self):
        """What a host that parses the arguments itself hands over. None if it could not."""
        try:
            value = json.loads(self.arguments)
            json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None


def call(name, plan, outcome, **more):
    return Odd(name, json.dumps({"plan": plan, **more}), outcome)


def going_on(best):
    """Calls that do not end the episode."""
    train, text = best[0]["train"], json.dumps(best)
    return [
        Odd("get_situation", "{}", CALL),
        Odd("get_situation", "", CALL),
        Odd("get_situation", '{"plan": 7, "verbose": true}', CALL),
        Odd("submit_plan", "{}", CALL),
        Odd("submit_plan", "", CALL),
        Odd("submit_plan", f'{{"orders": {text}}}', CALL),
        Odd("submit_plan", f'{{"Plan": {text}}}', CALL),
        Odd("submit_plan", text, CALL),
        Odd("submit_plan", f'{{"plan": {text[:-9]}', CALL),
        Odd("submit_plan", "{'plan': []}", CALL),
        Odd("submit_plan", "null", CALL),
        Odd("submit_plan", '{"plan": [], "plan": null}', CALL),
        Odd("submit_plan", '{"plan": ' + "[" * 40 + "]" * 40 + "}", CALL),
        Odd("submit_plan", '{"plan": ' + "[" * 5000 + "]" * 5000 + "}", CALL),
        call("submit_plan", None, CALL),
        call("submit_plan", "", CALL),
        call("check_plan", None, CALL),
        call("finish", best, CALL),
        call("Submit Plan", best, CALL),
        call("submit_plan_now", best, CALL),
        call("\u63d0\u4ea4", best, CALL),
        call("check_plan", [], CHECK),
        call("check_plan", best, CHECK, reason="It looks right."),
        call("functions.check_plan", best, CHECK),
        call("check_plan", "turn the first train", CHECK),
        call("check_plan", text[:-1] + ",]", CHECK),
        call("check_plan", best[0], CHECK),
        call("check_plan", 0, CHECK),
        call("check_plan", False, CHECK),
        call("check_plan", [None, 7, [], "x"], CHECK),
        call("check_plan", [*best, best[0]], CHECK),
        call("check_plan", [{"train": train, "hold": "later", "note": None}], CHECK),
        call("check_plan", [{"train": "\u5217\u8f66\U0001f686" * 99}], CHECK),
        call("check_plan", [{"train": "\ud83d"}], CHECK),
        call("check_plan", [{"train": float("nan")}], CHECK),
        call("check_plan", [{}] * 2001, CHECK),
        Odd("check_plan", '{"plan": [{"train": ' + "9" * 5000 + "}]}", CHECK),
    ]


def submits(best):
    """Ways to write the optimal plan."""
    text = json.dumps(best)
    twice = text.replace('{"train": ', '{"train": "0", "train": ')
    blank = {"from": "", "to": None, "hold": None, "cancel": None}
    return [
        Odd("submit_plan", f'{{"plan": [], "plan": {twice}}}', PAYS),
        call("submit_plan", twice, PAYS),
        call("submit_plan", [blank | entry for entry in best], PAYS),
        call("submit_plan", f"```json\n{text}\n```", PAYS),
        call("submit_plan", {"plan": [entry | {"train": int(entry["train"])} for entry in best]}, PAYS),
        call("submit_plan<|channel|>commentary", best, PAYS),
    ]


def as_reply(odd):
    """The same call in the arena style."""
    fields = odd.arguments.removeprefix("{")
    return f'{{"tool": {json.dumps(odd.name)}{"" if fields == "}" else ", "}{fields}'
