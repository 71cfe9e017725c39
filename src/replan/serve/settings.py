"""What a server is told, by flag or by environment variable."""

import os
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter
from cyclopts.config import Env
from cyclopts.validators import Number

from replan.core.errors import ReplanError, unknown, whole_number
from replan.episode.options import EpisodeOptions
from replan.tasks.loading import world_pack
from replan.tasks.pack import Pack
from replan.tasks.pool import MOST_WORKERS
from replan.tasks.selection import offered
from replan.wire import LIMIT_VARIABLES, SESSIONS_VARIABLE
from replan.worlds import WORLDS

VARIABLES = Env("REPLAN_", command=False)
ALL = "all"

_POSITIVE = Parameter(validator=Number(gt=0))
_ZERO_OR_MORE = Parameter(validator=Number(gte=0))
# Ours is named here so that it comes first. The help would then show it twice.
_ALSO_THE_ORIGINALS = Parameter(env_var=["REPLAN_MAX_SESSIONS", SESSIONS_VARIABLE], show_env_var=False)
_SWITCH = Parameter(negative="")


def _sub_path(_: type, path: str) -> None:
    if path and not path.startswith("/"):
        raise ValueError("It begins with a slash, as in /rail.")


@Parameter(name="*")
@dataclass(frozen=True)
class Settings:
    """A server's settings.

    Attributes
    ----------
    world
        A world's name, as listed by replan tasks, or all to serve each under /WORLD.
    arena
        Serve the arena style: one JSON object a reply, and plain text back.
    pack
        A pack or published tasks.jsonl, instead of the shipped pack.
    split
        Serve only this split, with the levels' tasks in train or eval. May be given more than once.
    tasks
        Serve only the tasks whose ids this file lists, one a line. Held-out ones need --split too.
    host
        The address to listen on. 0.0.0.0 opens the server to the network.
    port
        The port to listen on, or 0 for any free one.
    root_path
        The sub-path that a proxy serves it under, if that sends no X-Forwarded-Prefix.
    max_sessions
        Sessions open at once, in each world. Its variable is REPLAN_MAX_SESSIONS, or else
        MAX_CONCURRENT_ENVS.
    max_resumable
        Resumable episodes kept in each world. Finished ones make room for new ones.
    workers
        Processes that prove generated tasks, and as many that run programs. By default, one for each core
        but one, and at most 4 for proofs. Each starts when it is first needed.
    max_proofs
        Generated tasks that may wait for their proofs.
    idle_timeout
        Seconds of silence after which a session or a resumable episode is reclaimed.
    drain_timeout
        Seconds that episodes in play are given to end, after SIGTERM or Ctrl+C.
    ping_interval
        Seconds between WebSocket pings, or 0 for none.
    ping_timeout
        Seconds that a client may take to answer a ping.
    watch
        Show current and recent episodes on the viewer's Watch page.
    map
        A GeoJSON file that replaces the drawn scenery in the viewer's 3D replay.
    web
        Serve the page at /web, in the tools style.
    """

    world: str
    _: KW_ONLY
    arena: Annotated[bool, _SWITCH] = False
    pack: Path | None = None
    split: Annotated[tuple[str, ...], Parameter(negative="", show_default=False)] = ()
    tasks: Path | None = None
    options: Annotated[EpisodeOptions, Parameter(name="*")] = field(default_factory=EpisodeOptions)
    host: str = "127.0.0.1"
    port: Annotated[int, Parameter(validator=Number(gte=0, lte=65535))] = 8000
    root_path: Annotated[str, Parameter(validator=_sub_path, show_default=False)] = ""
    max_sessions: Annotated[int, _POSITIVE, _ALSO_THE_ORIGINALS] = 1024
    max_resumable: Annotated[int, _POSITIVE] = 4096
    workers: Annotated[int | None, Parameter(validator=Number(gt=0, lte=MOST_WORKERS))] = None
    max_proofs: Annotated[int, _POSITIVE] = 256
    idle_timeout: Annotated[float, _POSITIVE] = 3600
    drain_timeout: Annotated[float, _ZERO_OR_MORE] = 20  # Kubernetes kills after 30
    ping_interval: Annotated[float, _ZERO_OR_MORE] = 30
    ping_timeout: Annotated[float, _POSITIVE] = 3600
    watch: Annotated[bool, _SWITCH] = False
    map: Path | None = None
    web: bool = True

    def of_each_world(self) -> list["Settings"]:
        """With `all`, each world serves those of the splits that it has, and is left out if it has none."""
        if self.world != ALL:
            return [self]
        for name in ("pack", "tasks", "map"):
            if getattr(self, name):
                raise ReplanError(f"--{name} is for one world. Name it in place of all.", "one_world")
        splits = {world: world_pack(world).splits for world in WORLDS}
        known = dict.fromkeys(split for names in splits.values() for split in names)
        if strange := [split for split in self.split if split not in known]:
            raise unknown("split", strange[0], known)
        wanted = {world: tuple(it for it in self.split if it in splits[world]) for world in WORLDS}
        return [
            replace(self, world=world, split=its) for world, its in wanted.items() if its or not self.split
        ]

    def served_pack(self) -> Pack:
        """The tasks on offer. Every route is given this pack, and can reach no other."""
        return offered(world_pack(self.world, self.pack), self.split, self.tasks)

    def valid_pack(self) -> Pack:
        """`served_pack`, refused if a task in it could not be played. The tests vouch for a shipped one."""
        pack = self.served_pack()
        if self.pack or not pack.world.pack_path.is_relative_to(Path(__file__).parents[1]):
            pack.validate()
        return pack

    def episode_options(self) -> EpisodeOptions:
        """The options, with limits that were not given taken from the original servers' variables."""
        options, prefix = self.options, WORLDS[self.world].env_prefix
        for name, variable in LIMIT_VARIABLES.items():
            if getattr(options, name) is None:
                options = replace(options, **{name: _whole(f"{prefix}_{variable}")})  # type: ignore[arg-type]
        return replace(options, style="arena") if self.arena else options


def settings_from_variables(world: str | None) -> Settings:
    """The settings that `replan serve` would have with no flags."""

    def given(settings: Settings) -> Settings:
        return settings

    parser = App(default_command=given, config=VARIABLES)
    try:
        _, bound, _ = parser.parse_args([world] if world else [], exit_on_error=False, print_error=False)
    except CycloptsError as error:
        raise ReplanError(str(error)) from None
    return given(*bound.args, **bound.kwargs)


def _whole(variable: str) -> int | None:
    text = os.environ.get(variable, "").strip()
    if not text:
        return None
    return whole_number(int(text) if text.isdecimal() and len(text) < 20 else text, variable, 0)
