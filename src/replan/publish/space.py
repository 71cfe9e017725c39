"""A Hugging Face Space. replan is on no package index, so the Space carries the source that it installs."""

import re
import shutil
from pathlib import Path

import replan
from replan.core.errors import ReplanError
from replan.episode.options import EpisodeOptions
from replan.files.project import CARRIED, PROJECT
from replan.files.writing import new_folder
from replan.publish.folders import build_arguments, require_public_wording, write_card
from replan.tasks.loading import load_pack
from replan.tasks.pack import Pack, source_checksum
from replan.tasks.pack_file import BEST_KNOWN_PACK_FORMAT, without_answers, write_pack
from replan.worlds import WORLDS

_PACKAGE = Path(replan.__file__).parent
_FILES = (
    ".dockerignore",
    "DATA-LICENSES.md",
    "Dockerfile",
    "LICENSE",
    "constraints.txt",
    "docker/health.py",
    "docker/install.sh",
    "openenv.yaml",
    "pyproject.toml",
)

_CARD = """
# {title}

An [OpenEnv](https://github.com/huggingface/OpenEnv) environment in which a language model repairs a real
schedule after a disruption. It checks drafts against a simulator and submits one plan, which is graded
against {reference}. The tasks: {counts}. The files hold no reference plan of a held-out task.

Try it at `/web`, browse the tasks at `/viewer/`, or connect an OpenEnv client to this Space's address.

The code is under the licence in `LICENSE`. `DATA-LICENSES.md` covers the data of every world.
"""


def write_space(folder: Path, pack: Pack, options: EpisodeOptions) -> None:
    world = pack.world
    if options.style != "tools":
        raise ReplanError("A Space serves the tools style. For the Arena, use --arena.", "clashing_options")
    require_public_wording(pack, options)
    if not world.pack_path.is_relative_to(_PACKAGE):
        raise ReplanError(
            f"The {world.name} world is not part of replan's package, so a Space cannot carry it.",
            "unfit_for_space",
        )
    if folder.resolve().is_relative_to(_PACKAGE.resolve()):
        raise ReplanError(
            f"{folder} is inside the package that the Space copies. Name a folder elsewhere.",
            "unfit_for_space",
        )
    with new_folder(folder) as unfinished:
        package = unfinished / "src" / "replan"
        _copy_project(unfinished, package)
        for place, carried in _packs(pack).items():
            _write_for_sharing(package / place.relative_to(_PACKAGE), carried)
        _set_defaults(unfinished / "Dockerfile", build_arguments(world.name, options))
        header = {"title": f"replan {world.name}", "sdk": "docker", "app_port": 8000, "base_path": "/web"}
        counts = ", ".join(f"{count} {split}" for split, count in pack.counts.items())
        reference = "a proven optimum"
        if any(pack.for_split(split).manifest.replan_pack == BEST_KNOWN_PACK_FORMAT for split in pack.splits):
            reference = "the best known plan, which is not a proven optimum on every task"
        write_card(
            unfinished, [pack], header, _CARD.format(title=world.title, counts=counts, reference=reference)
        )


def _copy_project(root: Path, package: Path) -> None:
    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if name == "__pycache__" or Path(folder, name) == CARRIED]

    shutil.copytree(_PACKAGE, package, ignore=left_out)
    shutil.copytree(PROJECT / "results", root / "results")
    for name in _FILES:
        (root / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(PROJECT / name, root / name)


def _packs(served: Pack) -> dict[Path, Pack]:
    """Every pack in the package, by its file, with the served one in the place of its world's."""
    packs = {}
    for name, world in WORLDS.items():
        if world.pack_path.is_relative_to(_PACKAGE):
            shipped = load_pack(name)
            packs[world.pack_path] = served if world is served.world else shipped
            for split in set(shipped.splits) - set(shipped.counts):
                packs[world.pack_path.with_name(f"{split}.jsonl.gz")] = shipped.for_split(split)
    return packs


def _write_for_sharing(path: Path, pack: Pack) -> None:
    """It remembers the checksum of the whole pack, by which `replan eval --url` knows the server's tasks."""
    tasks = (without_answers(task) if task.held_out else task for task in map(pack.parse, pack.ids()))
    write_pack(
        path, pack.world, tasks, sources=pack.manifest.sources, build={"cut_from": source_checksum(pack)}
    )


def _set_defaults(dockerfile: Path, arguments: dict[str, str]) -> None:
    """The Hub builds a Space with no arguments."""
    text = dockerfile.read_text(encoding="utf-8")
    for name, value in arguments.items():
        text = re.sub(rf"(?m)^ARG {name}=.*$", f'ARG {name}="{value}"', text)
    dockerfile.write_text(text, encoding="utf-8", newline="\n")
