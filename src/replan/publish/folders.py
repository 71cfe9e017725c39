"""What the exports that are folders share: a card for the Hugging Face Hub, and an image's settings."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from replan.core.errors import ReplanError
from replan.core.wording import HELD_OUT
from replan.episode.options import EpisodeOptions
from replan.episode.wordings import require_wording
from replan.publish.licences import licence_lines
from replan.tasks.pack import Pack


def write_card(folder: Path, packs: Sequence[Pack], header: Mapping[str, object], body: str) -> None:
    """Write README.md, which ends with the data's credits and licences."""
    fields = {"license": "other", "tags": ["openenv", "reinforcement-learning", "scheduling"], **header}
    front = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())  # JSON is YAML
    lines = [f"{it.world.name}: " * (len(packs) > 1) + line for it in packs for line in licence_lines(it)]
    licences = textwrap.indent("\n".join(lines), "    ")  # as code, a credit stays plain text
    card = f"---\n{front}---\n\n{body.strip()}\n\n## Credits and licences\n\n{licences}\n"
    (folder / "README.md").write_text(card, encoding="utf-8", newline="\n")


def require_public_wording(pack: Pack, options: EpisodeOptions) -> None:
    if options.wording == HELD_OUT:
        raise ReplanError(f"Others train on an image, so it cannot have the {HELD_OUT} wording.", "held_out")
    require_wording(pack.world, options.wording)


def build_arguments(world: str, options: EpisodeOptions) -> dict[str, str]:
    """The Dockerfile's arguments for an image that plays episodes with these options."""
    defaults = asdict(EpisodeOptions(style=options.style))
    changed = {name: value for name, value in asdict(options).items() if value != defaults[name]}
    words = (f"--{name.replace('_', '-')} {value}" for name, value in changed.items())
    flags = " ".join(words).replace("--code True", "--code")
    return {"WORLD": world, "SERVE_OPTIONS": flags}
