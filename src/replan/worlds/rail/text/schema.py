"""The task as a program gets it, and the text that explains it."""

from typing import Any

from replan.core.task import json_fields
from replan.worlds.kit.editing import drop
from replan.worlds.rail.model.task import RailTask

_SCHEMA = """\
Times are minutes after midnight. Write a hold as "%02d:%02d" % divmod(minute, 60).
- `start`, `end`: the window in which the trains were due. `notices`: texts that the figures allow for.
- `rules`: `h_follow` (headway), `h_opp` (least gap between opposing trains on single track), `turn_min` \
(until a set is ready again), `stop_loss` (for stopping, and for starting, where a train has no stop), \
`cancel_cost` (per stop not served), `max_delay`.
- `network`: `name`; `points` in line order: `code` (used everywhere else), `name`, `km`, `kind` (terminal, \
station, halt or junction), `tracks` (null: any number), `directional` (one track each way; a waiting set \
counts in the direction of its next train, or else its last), `turn` (a turn point); `sections`: the i-th \
joins points i and i+1, `a` and `b`, and is `single` track or not.
- `runs`, the trains: `id`, `kind`, `unit` (its set), `route` (codes). For each point of the route: `stops` \
(true or false), timetabled `arr` (null at the first) and `dep` (null at the last). `seg`[i]: minimum \
running time from route[i] to route[i+1]. `fixed_arr` is null unless the train is under way at `start`: \
then it reaches route[`fixed_to`] at `fixed_arr`, and has been in the section before since `fixed_from` \
(null: it stands at that point already). `stuck`: caught in a closure, which `fixed_arr` allows for.
- `units`, the sets: `id`, `runs` (ids, in order), `at` and `ready` (where it waits, and from when it can \
leave; null if under way), `after` (its next duty, or null): `run`, `station`, `dep`, `stops` (how many).
- `closures`: `kind` "closed" or "slow" (`extra` minutes a section) on every section between the two codes \
in `where`, or "track" (one track out at where[0]); from `start` up to, not including, `end`; `cause`."""

_PAST = """
- `past` (absent before the first news; the fields above still describe `start`): `now`; `runs`, those that \
have done anything: `train`, `cancelled` (for good), `ended` (the code where it has, or null), `left` (the \
points that it has left or passed, in order: `point`, `minute`, `held`). Each train runs from where it \
really started, with a hold until `minute` wherever `held`, and one until `now` at the first point that it \
has yet to leave (unless a junction). These holds are added for you: order only what lies ahead."""


def task_json(task: RailTask) -> dict[str, Any]:
    """The day is left out, since it points to the task."""
    fields = json_fields(task, "day", "first_stage")
    drop([fields["rules"]], "gap_k")
    drop(fields["network"]["points"], "lon", "lat")
    drop(fields["closures"], "real")
    return fields


def schema_text(task: RailTask) -> str:
    return _SCHEMA + _PAST if task.first_stage or task.past else _SCHEMA
