"""Write docs/cli.md from the commands' help, and docs/api.md from the docstrings.

python tools/reference.py [--check]
"""

import argparse
import ast
import inspect
import re
import sys
import textwrap
from pathlib import Path

import replan
from replan.cli import app
from replan.core.drawer import Drawer
from replan.core.generation import Generator
from replan.core.world import World
from replan.evaluate.analysis.summary import Summary
from replan.evaluate.run import log
from replan.grading.regret import Regret
from replan.integrations import trl, verl

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Written by tools/reference.py. Edit the source, and run that again. -->"


def by_path(*things):
    return {f"{thing.__module__}.{thing.__name__}": thing for thing in things}


PUBLIC = sorted(set(replan.__all__) - {"__version__"}, key=str.swapcase)
PARTS = {
    "The package": {f"replan.{name}": getattr(replan, name) for name in PUBLIC},
    "Parts of results": {"A subject of an explanation": Regret, "The summary of a run": Summary},
    "Trainers": {
        f"{trl.__name__}.{name}": getattr(trl, name)
        for name in (
            "environment_factory",
            "progress_reward",
            "task_dataset",
            "task_rows",
            "curriculum_dataset",
        )
    }
    | by_path(verl.compute_score),
    "What a run stores": by_path(
        log.Header, log.Sampling, log.EpisodeLog, log.Reply, log.LoggedCall, log.Ruling
    ),
    "What a world writes": by_path(World, Drawer, Generator),
}


def commands():
    _, _, rest = app.generate_docs().partition("**Commands**:")  # what comes before repeats this list
    return f"# Commands\n\n{NOTICE}\n\n{app.help}{rest.rstrip()}\n"


def python():
    blocks = ["# Python reference", NOTICE, inspect.getdoc(replan)]
    for title, things in PARTS.items():
        blocks.append(f"## {title}")
        for name, thing in things.items():
            blocks += [f"### {name}", *entry(thing)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def entry(thing):
    source = textwrap.dedent(inspect.getsource(thing))
    node = ast.parse(source).body[0]
    if isinstance(node, ast.FunctionDef):
        return [code(signature(node, node.name)), *prose(node)]
    methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
    fields = [part for part in node.body if isinstance(part, ast.AnnAssign) and is_public(part.target.id)]
    head = [signature(method, node.name) for method in methods if method.name == "__init__"]
    head += [source.splitlines()[field.lineno - 1].strip() for field in fields]
    members = [member(method) for method in methods if is_public(method.name) and ast.get_docstring(method)]
    return [code("\n".join(head)), *prose(node), "\n".join(members)]


def is_public(name):
    return not name.startswith("_")


def signature(function, name):
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(function.args))
    returns = ast.unparse(function.returns) if function.name != "__init__" else None
    return f"{name}({arguments})" + (f" -> {returns}" if returns else "")


def member(method):
    decorators = [ast.unparse(decorator) for decorator in method.decorator_list]
    head = method.name if any("property" in it for it in decorators) else signature(method, method.name)
    required = " (required)" if "abstractmethod" in decorators else ""
    return f"- `{head}`{required}: {' '.join(ast.get_docstring(method).split())}"


def code(text, language="py"):
    """Not `python`, which tools/run_docs.py would run."""
    lines = [textwrap.fill(line, 110, subsequent_indent="    ") for line in text.splitlines()]
    return "\n".join([f"```{language}", *lines, "```"]) if lines else ""


def prose(node):
    """A NumPy-style docstring as Markdown."""
    text, *sections = re.split(r"\n\n(\w+)\n-{3,}\n", ast.get_docstring(node) or "")
    yield text
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            yield code(body, "pycon")
        else:
            named = re.findall(r"^(\S.*)((?:\n +.*)+)", body, re.MULTILINE)
            yield "\n".join(f"- `{name}`: {' '.join(words.split())}" for name, words in named)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page is stale")
    check = parser.parse_args().check
    for page, text in {DOCS / "cli.md": commands(), DOCS / "api.md": python()}.items():
        if not check:
            page.write_text(text, "utf-8")
        elif page.read_text("utf-8") != text:
            sys.exit(f"docs/{page.name} is stale. Run: python tools/reference.py")
