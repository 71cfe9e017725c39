"""What a program gets, and what becomes of those that go wrong."""

import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from replan import sandbox
from replan.core.plans import compact
from replan.core.world import CHECK_TOKENS
from replan.sandbox.printed import Printed
from tests.refusals import refused


def run(code, seconds=1.0, task=None, marks=()):
    program = sandbox.Program(code, json.dumps(task).encode(), seconds, 1000, marks)
    return sandbox.run(pickle.loads(pickle.dumps(program)))


def test_a_program_reads_its_task_prints_and_proposes():
    code = """
import sys
if __name__ == "__main__":
    print(task["name"], file=sys.stderr)
    sys.stdout.write("no line break")
    propose([1])
    propose({"order": (3, 2)})
    sys.exit()
propose([])
"""
    outcome = run(code, task={"name": "Grijpskerk ü"})
    assert (outcome.end, outcome.output) == ("done", "Grijpskerk ü\nno line break")
    assert outcome.plan == '{"order":[3,2]}'


SEARCH = """
import datetime, os, random, struct, time
class Thing: pass
tries = 0
while seconds_left() > 0.995:
    tries += random.random() < 0.5
print(tries, time.time(), datetime.datetime.now().microsecond, random.Random().random(), os.urandom(2).hex())
print(*{"a", "b", "c", "d"}, hash(Thing()), struct.pack(">d", float("inf") - float("inf")).hex())
propose(tries)
"""


def test_an_outcome_is_the_same_on_every_machine_and_in_every_thread():
    """A change to the guest, the prelude or the rates moves these, and every program's score with them."""
    with ThreadPoolExecutor(4) as threads:
        [outcome] = set(threads.map(run, [SEARCH] * 4))
    assert sandbox.runtime() == "guest 3292f0c6fed495d0, wasmtime 51.0.0"
    assert outcome.output.splitlines() == [
        "487 0.005008792571428572 5014 0.028579171973249107 f1d8",
        "d b c a 348243 7ff8000000000000",
    ]
    assert outcome.seconds == 0.005252509714285715


def test_nothing_lasts_from_one_call_to_the_next():
    run("import math; math.pi = 3")
    assert run("import math; print(math.pi > 3)").output == "True\n"


def test_every_listed_module_can_be_used():
    code = f"""
import {", ".join(sandbox.MODULES)}
@dataclasses.dataclass
class Node:
    parent: Node | None = None
@functools.cache
def depth(n):
    return n and depth(n - 1) + 1
sys.setrecursionlimit(10**9)
print(Node(), depth(2000), collections.Counter("abb").most_common(1), statistics.median([1, 2, 9]))
print(decimal.Decimal(1) / 8, 7**30_000 // 7**29_999, datetime.datetime.strptime("9:30", "%H:%M").minute)
logging.warning(timeit.timeit(number=1) > 0)
"""
    assert run(code).output == "Node(parent=None) 2000 [('b', 2)] 2\n0.125 7 30\nWARNING:root:True\n"


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("import numpy", "ModuleNotFoundError: No module named 'numpy'. The sandbox has: abc,"),
        ("import replan", "ModuleNotFoundError"),
        ("import socket", "ModuleNotFoundError"),
        ("open('pyproject.toml')", "PermissionError"),
        ("import os; os.listdir()", "PermissionError"),
        ("import threading; threading.Thread().start()", "RuntimeError"),
        ("input()", "EOFError"),
        ("prnt(1)", "Did you mean: 'print'?"),
        ("def f(:", "SyntaxError"),
        ("return 1", "SyntaxError"),
        ("exec('1 +')", "SyntaxError"),
        ("propose({1, 2})", "TypeError"),
        ("propose([float('nan')])", "ValueError"),
        ("propose([0] * 500)", "the most is 1,000"),
        ("raise KeyError('\\ud800' * 10**4)", "KeyError"),
        ("(f := lambda: f())()", "RecursionError"),
        (
            "import functools as t, sys; sys.setrecursionlimit(10**9); (f := t.cache(lambda: f()))()",
            "Recursion",
        ),
    ],
)
def test_an_error_shows_the_programs_own_line_and_none_of_ours(line, error):
    outcome = run(f"pass\n{line}\n")
    assert (outcome.end, outcome.plan) == ("error", None)
    assert error in outcome.output
    assert line in outcome.output
    places = [
        row for row in outcome.output.splitlines() if row.startswith("  File") and "<string>" not in row
    ]
    assert places
    assert all(place.startswith('  File "program.py", line 2') for place in places)


def test_a_plan_may_be_proposed_as_json_text_and_outlasts_an_error():
    outcome = run("propose('[1, 2]')\nraise SystemExit('no luck')")
    assert (outcome.end, outcome.plan, outcome.output) == ("error", "[1,2]", "SystemExit: no luck")


@pytest.mark.parametrize(
    "loop",
    [
        "while True:\n try:\n  while True: pass\n except BaseException: pass",
        "10 ** 10 ** 8",
        "import re; re.match('(a+)+b', 'a' * 99)",
        "import time; time.sleep(1e30)",
        "while True: host(1, 0.0, ''), host(2, -1.0, ''), host(2, float('nan'), ''), host(99, 0.0, '')",
        "while True: host(4, 0.0, 'x' * 1001)",
    ],
)
def test_an_endless_program_is_stopped_and_keeps_its_output_and_plan(loop):
    outcome = run(f"host = propose.__globals__['host']\nprint('so far', end='')\npropose([1])\n{loop}", 0.005)
    assert (outcome.end, outcome.seconds, outcome.plan) == ("out_of_seconds", 0.005, "[1]")
    assert outcome.output.startswith("so far\nStopped")


@pytest.mark.parametrize(("work", "least"), [("a[:] = b", 1e-4), ("seconds_left()", 3e-6), ("print()", 3e-6)])
def test_copying_memory_and_calling_the_host_cost_seconds(work, least):
    start = "import time\na, b = bytearray(10**6), bytearray(10**6)\nbegan = time.time()\n"
    assert float(run(f"{start}for _ in range(100): {work}\npropose(time.time() - began)").plan) > 100 * least


def test_reading_the_task_is_free_and_the_clocks_read_the_meter():
    code = (
        "import time\ntime.sleep(2)\npropose([time.time(), time.perf_counter_ns() / 1e9, 3 - seconds_left()])"
    )
    outcome = run(code, 3, task=[{"n": n} for n in range(20_000)])
    assert [*json.loads(outcome.plan), outcome.seconds] == pytest.approx([2] * 4, abs=0.001)


def test_a_program_that_stops_at_zero_gets_to_propose():
    outcome = run("while seconds_left(): sum(range(10**4))\npropose([0] * 400)", 0.01, marks=(0.01,))
    assert (outcome.end, outcome.seconds, len(outcome.plan)) == ("done", 0.01, 801)
    assert outcome.plans_at == (outcome.plan,)


@pytest.mark.parametrize(("asks", "last"), [("pass", 0.99), ("seconds_left()", 1.06)])
def test_the_grace_is_short_and_only_for_those_that_ask(asks, last):
    outcome = run(f"import time\nwhile True:\n {asks}\n propose(time.time())\n time.sleep(0.01)")
    assert float(outcome.plan) == pytest.approx(last, abs=0.01)


def test_each_mark_has_the_plan_that_stood_then():
    code = "import time\nfor n in range(3):\n time.sleep(0.2)\n propose(n)"
    assert run(code, marks=(0.1, 0.3, 0.5, 1)).plans_at == (None, "0", "1", "2")


def test_with_no_seconds_nothing_runs():
    outcome = run("propose(1)", 0)
    assert (outcome.end, outcome.seconds, outcome.plan) == ("out_of_seconds", 0, None)


@pytest.mark.parametrize(
    ("code", "end", "words"),
    [
        ("bytearray(10**9)", "out_of_memory", "line 1"),
        ("import queue; queue.Queue().get()", "error", "Stopped"),
        ("import builtins; builtins.isinstance = None; 1 / 0", "error", "Stopped"),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("x = None\nwhile True: x = (x, 'a' * 200 + str(x is None))", "out_of_memory", "512 MB"),
                ("import sys; sys.setrecursionlimit(10**9)\ndef f(): f()\nf()", "error", "RecursionError"),
                ("x = ()\nfor _ in range(3 * 10**6): x = (x,)\nhash(x)", "error", "nested too deeply"),
            ]
        ),
    ],
)
def test_a_bomb_or_a_crash_ends_only_that_call(code, end, words):
    outcome = run(code, 10)
    assert outcome.end == end
    assert words in outcome.output
    assert run("print(1)").output == "1\n"


def test_a_flood_keeps_its_start_its_end_and_the_traceback():
    output = run("print('first')\nprint('é\\0\\udc80' * 10**5)\nprint('last')\n1 / 0").output
    assert output.startswith("first\né\0\\udc80")
    assert "characters left out" in output
    assert "last\nTraceback" in output
    assert output.endswith("1 / 0\nZeroDivisionError: division by zero")


def test_output_fits_a_check_whatever_is_printed():
    dice = random.Random(0)

    def text():
        return dice.choice('a7"\n\0é🚂') * dice.choice([0, 1, 300, 1100, CHECK_TOKENS, 9000])

    for _ in range(200):
        printed, pieces = Printed(), [text() for _ in range(dice.randrange(4))]
        for piece in pieces:
            printed.add(piece)
        assert len(compact(printed.ending_with(text())).encode()) <= CHECK_TOKENS + len('""')
        if len(compact(whole := "".join(pieces)).encode()) <= CHECK_TOKENS:
            assert printed.ending_with("") == whole


def test_a_task_that_cannot_be_read_is_refused():
    with refused("too_large"):
        sandbox.run(sandbox.Program("", b"{", 1, 0))
