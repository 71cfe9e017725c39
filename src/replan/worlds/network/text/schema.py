"""The task as a program gets it, the text that explains it, and a summary in place of the situation."""

from collections.abc import Collection
from typing import Any

from replan.core.fitting import fit
from replan.core.task import json_fields
from replan.worlds.kit.layouts import one_line
from replan.worlds.kit.wording import sentences
from replan.worlds.network.model.task import NetworkTask
from replan.worlds.network.text.rules import WORDINGS

_NOTICE_TOKENS = 400

_SCHEMA = """\
It is a DISPLIB problem. What the rules call entering a track is starting an operation. Use .get(): an \
absent number is 0, and an absent list is empty.
- `trains`: for each train, its list of operations. Trains and operations go by their indices. A train runs \
from operation 0 to its last, along `successors` (later indices: it takes one of them). An operation has \
`min_duration` (the least time), `start_lb` ("from"), `start_ub` (absent: no limit) and `resources` \
(all that it has until it starts the next), each a `resource` (a name) and its `release_time` (the gap \
after it leaves). Beside its track these may be a crossing, or the section that a long train still blocks.
- `objective`: if `train` starts `operation` at t >= `threshold` ("due"), that costs `coeff` ("xN") * \
(t - threshold) + `increment`. One that is not on its route costs nothing. `type` is always \
"op_delay".
- `names`: `trains`[i] and `operations`[i][j] are what checks and entries call train i and its operation j. \
If `names` is null, they call them by their indices.
- `notices`: texts that the figures allow for.
Besides a list of entries, a plan may be {"events": [{"time": t, "train": i, "operation": j}, ...]}, with an \
event for the start of each operation on every train's route, in whole numbers and indices. Then:
- Times never fall along the list. A train's events follow its route from operation 0 to its last.
- Each is within start_lb and start_ub, both included, and at least min_duration after that train's event \
before, where min_duration is the earlier operation's.
- An operation has its resources from its event until that train's next, and the last operation for ever. \
Another train's event may take one only if it is LISTED after that next event, and is at least the leaving \
operation's release_time later. So the order of events at one time matters."""


def task_json(task: NetworkTask) -> dict[str, Any]:
    """DISPLIB's problem unchanged, so that a program written for that format reads it."""
    return {"notices": [], "names": None} | json_fields(task, "gap_k")


def schema_text(task: NetworkTask) -> str:
    return _SCHEMA


def summary_text(task: NetworkTask) -> str:
    """The sizes that decide how to write a program, and the first notices."""
    operations = [operation for train in task.fleet for operation in train.operations]
    sizes = [len(train.operations) for train in task.fleet]
    resources = {resource for it in operations for resource in it.resources}
    releases = {time for it in operations for time in it.resources.values()} or {0}
    lines = [
        "The situation is too long for a prompt, so only `task` has it all. In summary:",
        f"{len(sizes)} trains, with {_span(sizes)} operations each and {sum(sizes)} in all. "
        f"{sum(len(it.successors) > 1 for it in operations)} operations have a choice of successor, and "
        f"{sum('start_ub' in it for train in task.trains for it in train)} have a start_ub.",
        f"{len(resources)} resources, at most {max(len(it.resources) for it in operations)} to an operation, "
        f"with release times of {_span(releases)}.",
        f"The latest start_lb is {max(it.earliest for it in operations)}. "
        f"The objective has {len(task.objective)} components.",
    ]
    if notices := [one_line(text) for text in task.notices if text]:
        lines.append("The figures allow for these notices: " + " ".join(fit(notices, _NOTICE_TOKENS)))
    return "\n".join([*lines, sentences(WORDINGS, "situation").say("compact.checks", {})])


def _span(values: Collection[int]) -> str:
    return " to ".join(map(str, sorted({min(values), max(values)})))
