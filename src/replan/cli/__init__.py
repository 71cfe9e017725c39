"""The command line. A command's module is imported only when it runs."""

import io
import os
import sys

from cyclopts import App, CycloptsError

from replan._version import __version__
from replan.cli.common import printable
from replan.core.errors import ReplanError

# Command: where its function or App is (`command` in a module, unless it is named), and its line in the help.
_COMMANDS = {
    "serve": ("serve", "Serve a world, or all, over OpenEnv."),
    "view": ("serve:view", "Browse tasks, plans and runs in the viewer."),
    "tasks": ("tasks", "List a pack's tasks."),
    "show": ("show", "Print a task's prompt, or draw a plan."),
    "check": ("check", "Grade a plan."),
    "solve": ("solve", "Find and prove a task's optimum."),
    "build": ("build", "Draw and prove a pack of tasks."),
    "import": ("import_", "Turn your own data into a record, or published problems into a pack."),
    "eval": ("eval_", "Play a split, or the suite, with a model or a built-in policy."),
    "play": ("agents:play", "Play a run from a shell, one call a command."),
    "board": ("runs:board", "Compare evaluation runs."),
    "report": ("runs:report", "Say where a run's reward went."),
    "verify": ("verify", "Replay every task against a server, and check its rewards."),
    "export": ("export", "Write prompts, conversations, Harbor tasks, an Arena submission or a Space."),
    "mcp": ("agents:mcp", "Let an agent play over MCP on stdio, and record a run."),
}

_IN_SERVE_EXTRA = (
    "cachetools",
    "fastapi",
    "openenv",
    "prometheus_client",
    "pydantic",
    "starlette",
    "uvicorn",
)

app = App(
    name="replan",
    help="Environments in which a language model repairs a disrupted schedule.",
    version=__version__,
)
for _rank, (_name, (_place, _help)) in enumerate(_COMMANDS.items()):
    _path = _place if ":" in _place else f"{_place}:command"
    app.command(f"replan.cli.{_path}", name=_name, help=_help, sort_key=_rank)


def main() -> None:
    """Run a command. An error that the user can correct is one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error does
    try:
        app(exit_on_error=False, print_error=False)
    except CycloptsError as error:
        _fail(str(error), 2)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except ReplanError as error:
        _fail(str(error), 1)
    except ImportError as error:
        module = getattr(error.__cause__, "name", None) or error.name  # Cyclopts wraps the first error
        missing = str(module).partition(".")[0]
        if missing not in _IN_SERVE_EXTRA:
            raise
        _fail(f"This needs {missing}: install replan with its extra, as replan[serve].", 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 1)


def _fail(message: str, status: int) -> None:
    sys.stderr.write(f"replan: {printable(' '.join(message.split()))}\n")
    sys.exit(status)
