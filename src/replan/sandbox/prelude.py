"""What the guest runs before a program, to make itself an ordinary Python without files.

It is there for the program's convenience and guards nothing: the limits are the host's. A change to this text
moves objects in the guest's memory, and so is a new `runtime()`.
"""

import builtins
import gc
import io
import json
import linecache
import os
import random
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from types import BuiltinFunctionType, ModuleType, SimpleNamespace, TracebackType
from typing import Any, NoReturn

CLOCK, LEFT, SLEEP, WRITE, PROPOSE = range(5)

FILE = "program.py"
DEEPEST = 200_000
MOST_FRAMES = 8
MOST_WRITTEN = 2**20  # at a time

host: Callable[[int, float, str], float] = globals().get("host", NotImplemented)  # from the guest's loader
settings: dict[str, Any] = {}
main = ModuleType("__main__")


def load(setup: str) -> None:
    """All that comes before the meter starts."""
    gc.disable()
    given, task = json.loads(setup)
    settings.update(given, spare=bytes(2**19))  # to word a MemoryError with
    vars(main).update(task=task, propose=propose, seconds_left=seconds_left, __file__=FILE)
    set_streams()
    set_clocks()
    set_entropy()
    set_system()
    set_imports()
    gc.freeze()
    gc.enable()


def run(code: str) -> str:
    """How it ended, and on the next lines why."""
    linecache.cache[FILE] = (len(code), None, io.StringIO(code, newline=None).readlines(), FILE)
    try:
        exec(compile(code, FILE, "exec"), vars(main))
    except BaseException as error:
        del settings["spare"]
        return ending(error)
    finally:
        with suppress(Exception):
            sys.stdout.flush()  # if the program has put a buffer in its place
    return "done"


def ending(error: BaseException) -> str:
    sys.setrecursionlimit(1000)  # the program may have lowered it
    if isinstance(error, SystemExit):
        return "done" if error.code in (0, None) else valid(f"error\nSystemExit: {error.code}")
    if isinstance(error, MemoryError):
        return valid(f"out_of_memory\n{frames(error)}MemoryError: a program has {settings['memory_mb']} MB.")
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    before = f"{described(cause)}\n\nThat led to:\n" if cause else ""
    return valid(f"error\n{before}{described(error)}")


def described(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename == FILE and not error.text:
        error.text = linecache.getline(FILE, error.lineno or 0)
    last = last_steps(error)[-1] if error.__traceback__ else None  # its names give "Did you mean ...?"
    summary = traceback.TracebackException(type(error), error, last, limit=0, compact=True)
    message = "".join(summary.format_exception_only()).rstrip()
    return frames(error) + (message if len(message) <= 600 else f"{message[:400]} ... {message[-200:]}")


def frames(error: BaseException) -> str:
    """The last of the program's own, with none twice."""
    places: dict[tuple[str, int], None] = {}
    for step in reversed(last_steps(error)):
        if (code := step.tb_frame.f_code).co_filename == FILE:
            places.setdefault((code.co_name, step.tb_lineno or 0))
    lines = [
        f'  File "{FILE}", line {line}, in {name}\n    {linecache.getline(FILE, line).strip()[:120]}\n'
        for name, line in list(places)[:MOST_FRAMES]
    ]
    return "".join(["Traceback (most recent call last):\n", *reversed(lines)]) if lines else ""


def last_steps(error: BaseException) -> deque[TracebackType]:
    """Enough to get past a recursion in the library, and few enough to be quick."""
    steps: deque[TracebackType] = deque(maxlen=2000)
    step = error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps


def valid(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def propose(plan: object) -> None:
    """Hand over a plan, or its JSON text, in place of any before it."""
    if isinstance(plan, str):
        with suppress(ValueError):
            plan = json.loads(plan)
    text = json.dumps(plan, separators=(",", ":"), allow_nan=False)
    if len(text) > (most := settings["most_plan_chars"]):
        raise ValueError(f"This plan has {len(text):,} characters as JSON, and the most is {most:,}.")
    host(PROPOSE, 0.0, text)


def seconds_left() -> float:
    return host(LEFT, 0.0, "")


class Output(io.RawIOBase):
    name = "<stdout>"

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        for start in range(0, len(data), MOST_WRITTEN):
            host(WRITE, 0.0, str(data[start : start + MOST_WRITTEN], "utf-8", "replace"))
        return len(data)


def set_streams() -> None:
    """Nothing waits in a buffer, which would be lost when the seconds run out."""
    for name in ("stdout", "stderr"):
        stream = io.TextIOWrapper(Output(), "utf-8", "backslashreplace", write_through=True)
        vars(sys).update({name: stream, f"__{name}__": stream})
    empty = io.TextIOWrapper(io.BytesIO(), "utf-8")
    vars(sys).update(stdin=empty, __stdin__=empty)


def set_clocks() -> None:
    def clock() -> float:
        return host(CLOCK, 0.0, "")

    def sleep(seconds: float) -> None:
        if not seconds >= 0:
            raise ValueError("sleep length must be non-negative")
        host(SLEEP, float(seconds), "")

    def now_by_default(convert: Any) -> Any:
        return lambda seconds=None: convert(clock() if seconds is None else seconds)

    clocks = vars(time)
    for name in ("time", "monotonic", "perf_counter", "process_time", "thread_time"):
        clocks.update({name: clock, f"{name}_ns": lambda: round(clock() * 1e9)})
    clocks.update({name: now_by_default(clocks[name]) for name in ("gmtime", "localtime", "ctime")})
    strftime, asctime = time.strftime, time.asctime
    clocks.update(
        sleep=sleep,
        clock_gettime=lambda _: clock(),
        clock_gettime_ns=lambda _: time.time_ns(),
        strftime=lambda form, moment=None: strftime(form, moment or time.gmtime()),
        asctime=lambda moment=None: asctime(moment or time.gmtime()),
    )
    # These took their clocks when the guest was built.
    vars(sys.modules["queue"]).update(time=clock)
    vars(sys.modules["threading"]).update(_time=clock)
    vars(sys.modules["logging"]).update(_startTime=0)
    timeit = sys.modules["timeit"]
    vars(timeit).update(default_timer=clock)
    for timer in (timeit.timeit, timeit.repeat, timeit.Timer.__init__):
        timer.__defaults__ = (*timer.__defaults__[:2], clock, *timer.__defaults__[3:])


def set_entropy() -> None:
    """Whatever asks for a fresh seed gets the next of one fixed series."""
    source, seed = random.Random(1), random.Random.seed

    def seeded(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, source.getrandbits(64) if a is None else a, version)

    random.Random.seed = seeded  # type: ignore[method-assign]
    vars(random).update(seed=vars(random)["_inst"].seed, _urandom=source.randbytes)
    vars(os).update(urandom=source.randbytes)
    random.seed(0)


def set_system() -> None:
    """A call to the system would crash the guest, where a program expects an exception."""

    def refuse(*_: object, **__: object) -> NoReturn:
        raise PermissionError("The sandbox has no files, processes or network")

    posix = sys.modules["posix"]
    for name, value in list(vars(posix).items()):
        harmless = name.startswith("_path") or name in (
            "fspath",
            "strerror",
            "urandom",
            "getpid",
            "cpu_count",
        )
        if isinstance(value, BuiltinFunctionType) and not harmless:
            vars(posix)[name] = refuse
            if name in vars(os):
                vars(os)[name] = refuse
    vars(os).update(environ={}, environb={}, _exit=sys.exit)
    # A hook, because the compiler too opens a file, from C, to quote the line of a SyntaxError.
    sys.addaudithook(lambda event, _: refuse() if event == "open" else None)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    vars(linecache).update(updatecache=lambda *_: [])
    set_limit = sys.setrecursionlimit
    vars(sys).update(argv=[FILE], path=[], setrecursionlimit=lambda limit: set_limit(min(limit, DEEPEST)))


def set_imports() -> None:
    def refuse(name: str, *_: object) -> NoReturn:
        there_is = ", ".join(settings["modules"])
        raise ModuleNotFoundError(f"No module named {name!r}. The sandbox has: {there_is}.", name=name)

    sys.meta_path[:] = [SimpleNamespace(find_spec=refuse)]
    sys.modules["__main__"] = main
