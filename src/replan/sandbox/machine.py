"""Running one program in a fresh copy of the guest."""

import ctypes
import json
import threading
from concurrent.futures import Future
from functools import cache
from typing import Any

from wasmtime import Store, WasmtimeError
from wasmtime import _ffi as ffi
from wasmtime.component import Component, Func, Instance, Linker

from replan.core.errors import ReplanError
from replan.sandbox import guest
from replan.sandbox.meter import FUEL_A_SECOND, Meter
from replan.sandbox.program import MEMORY_MB, MODULES, End, Outcome, Program

_FUEL_TO_LOAD = 60 * FUEL_A_SECOND  # more than a task that fits in memory needs

_ENDS: dict[str, End] = {"done": "done", "out_of_memory": "out_of_memory"}

_lock = threading.Lock()
_running = threading.local()  # the meter of this thread's program


def loaded() -> tuple[Linker, Component]:
    with _lock:
        return _load()


def run(program: Program) -> Outcome:
    """In a thread of its own: the caller's stack may be too small, and Ctrl+C must not land in `_answer`."""
    linker, component = loaded()
    outcome: Future[Outcome] = Future()

    def work() -> None:
        try:
            with Store(linker.engine) as store:
                store.set_limits(memory_size=MEMORY_MB * 2**20)
                store.set_fuel(_FUEL_TO_LOAD)
                result = _run(program, store, linker.instantiate(store, component))
            outcome.set_result(result)
        except Exception as error:
            outcome.set_exception(error)

    with _lock:
        usual = threading.stack_size(2 * guest.STACK_BYTES)
        try:
            threading.Thread(target=work, name="replan-sandbox", daemon=True).start()
        finally:
            threading.stack_size(usual)
    return outcome.result()


def _run(program: Program, store: Store, instance: Instance) -> Outcome:
    settings = {"modules": MODULES, "memory_mb": MEMORY_MB, "most_plan_chars": program.most_plan_chars}
    try:
        _export(store, instance, "load")(
            store, guest.PRELUDE, f"[{json.dumps(settings)},{program.task.decode()}]"
        )
    except WasmtimeError as error:
        message = f"The task is not JSON that fits in the sandbox's {MEMORY_MB} MB."
        raise ReplanError(message, "too_large") from error
    meter = _running.meter = Meter(program, store)
    try:
        reply = _export(store, instance, "run")(store, program.code.encode(errors="replace").decode())
    except WasmtimeError as error:
        return meter.outcome(*_why_stopped(error, store))
    end, _, last_words = reply.partition("\n")
    return meter.outcome(_ENDS.get(end, "error"), last_words)


def _why_stopped(error: WasmtimeError, store: Store) -> tuple[End, str]:
    if not store.get_fuel():
        return "out_of_seconds", "Stopped: the program ran out of code seconds."
    if "call stack exhausted" in str(error):
        store.set_fuel(0)  # how far it got depends on the processor, and its seconds may not
        return "error", "Stopped: data nested too deeply overflowed the stack, which costs all code seconds."
    return (
        "error",
        "Stopped: Python crashed, as it does on waiting for a lock or a queue with no other thread.",
    )


def _export(store: Store, instance: Instance, name: str) -> Func:
    function = instance.get_func(store, name)
    assert function is not None
    return function


@cache
def _load() -> tuple[Linker, Component]:
    linker = Linker(guest.new_engine())
    with linker.root() as root:
        # The public add_func looks up the function's types at every call, and programs read the clock often.
        ffi.wasmtime_component_linker_instance_add_func(root.ptr(), b"host", 4, _answer, None, _NO_FINALIZER)
    return linker, guest.compiled(linker.engine)


_NO_FINALIZER = ctypes.cast(0, ctypes.CFUNCTYPE(None, ctypes.c_void_p))
_F64 = ffi.WASMTIME_COMPONENT_F64.value


@ffi.wasmtime_component_func_callback_t  # type: ignore[untyped-decorator]
def _answer(
    _env: Any, _context: Any, _type: Any, arguments: Any, _count: int, results: Any, _one: int
) -> int:
    """The guest's only import: `host(request: u32, number: f64, text: string) -> f64`."""
    text = arguments[2].of.string
    data = ctypes.string_at(text.data, text.size) if text.size else b""
    result = results[0]
    result.kind = _F64
    result.of.f64 = _running.meter.answer(arguments[0].of.u32, arguments[1].of.f64, data)
    return 0  # no error
