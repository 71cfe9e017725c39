"""Running a model's program: CPython in WebAssembly, on a meter that counts instructions."""

from replan.core.errors import require_extra
from replan.sandbox.program import MEMORY_MB, MODULES, Outcome, Program

__all__ = ["MEMORY_MB", "MODULES", "Outcome", "Program", "prepare", "require_sandbox", "run", "runtime"]


def require_sandbox() -> None:
    require_extra("code", "wasmtime")


def prepare() -> None:
    """Compile the guest now, unless this machine has done so, and spare the first program the wait."""
    require_sandbox()
    from replan.sandbox import machine

    machine.loaded()


def run(program: Program) -> Outcome:
    """Whatever the program does ends in an outcome. Any thread may call this, and others go on meanwhile."""
    require_sandbox()
    from replan.sandbox import machine

    return machine.run(program)


def runtime() -> str:
    """Names all that an outcome depends on, besides the program."""
    require_sandbox()
    from replan.sandbox import guest

    return guest.runtime()
