"""Gives replan-slim the very files of replan's wheel. Links would not do: OpenEnv refuses a tree with any."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_CARRIED = "project"  # where a source distribution holds what a checkout has in the folder above


class SameSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        project = here / _CARRIED if (here / _CARRIED).is_dir() else here.parent
        settings = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))
        wheel = settings["tool"]["hatch"]["build"]["targets"]["wheel"]
        for source, in_wheel in {"src/replan": "replan", **wheel["force-include"]}.items():
            place = in_wheel if self.target_name == "wheel" else f"{_CARRIED}/{source}"
            build_data["force_include"][str(project / source)] = place
        if self.target_name == "wheel":
            for name in settings["project"]["license-files"]:
                build_data["extra_metadata"][str(project / name)] = name
