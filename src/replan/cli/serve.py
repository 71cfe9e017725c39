"""`replan serve` and `view`. Each imports its server only when it runs, so its help needs no extra."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from replan.cli.common import say, tell
from replan.core.errors import ReplanError
from replan.evaluate.analysis.summary import counted
from replan.serve.fast_start import starting_quickly
from replan.serve.settings import ALL, VARIABLES, Settings
from replan.tasks.loading import load_pack
from replan.worlds import WORLDS

command = App(name="serve", config=VARIABLES)


@command.default
def serve(settings: Settings) -> None:
    """Serve a world, or all, over OpenEnv."""
    worlds = settings.of_each_world()  # a mistake is reported before the slow imports
    counts = [counted(len(it.served_pack()), f"{it.world} task") for it in worlds]
    style = worlds[0].episode_options().style

    def announce(url: str) -> None:
        if settings.world == ALL:
            tell(f"Serving {counted(len(worlds), 'world')} at {url}")
        for it, count in zip(worlds, counts, strict=True):
            address = f"{url}/{it.world}" if settings.world == ALL else url
            tell(f"Serving {count} in the {style} style at {address}")
            tell(f"Play one yourself at {address}/viewer/")
            if it.watch:
                tell(f"Watch its episodes at {address}/viewer/#/watch")

    with starting_quickly():
        from replan.serve.app import create_app
        from replan.serve.run import run

        app = create_app(settings)
    run(
        app,
        settings.host,
        settings.port,
        announce=announce,
        ping_interval=settings.ping_interval,
        ping_timeout=settings.ping_timeout,
    )


def view(
    *runs: Path,
    pack: Annotated[tuple[Path, ...], Parameter(negative="")] = (),
    map_path: Annotated[Path | None, Parameter(name="--map")] = None,
    host: str = "127.0.0.1",
    port: int = 8080,
) -> None:
    """Browse tasks, plans and runs in the viewer.

    Parameters
    ----------
    runs
        Folders written by replan eval.
    pack
        Show this pack instead of the shipped ones. Repeat it for another world.
    map_path
        A GeoJSON file with the real track or shore, for the 3D replay.
    host
        The address to listen on. Whoever can reach it can read every optimal plan.
    port
        The port to listen on, or 0 for any free one.
    """
    from replan.evaluate.render.pages import ViewedPages
    from replan.serve.run import run
    from replan.viewer import study_app

    packs = [load_pack(source) for source in pack or WORLDS]
    if len({it.world.name for it in packs}) < len(packs):
        raise ReplanError("The viewer shows one pack of each world. Give --pack once for a world.")
    app = study_app(packs, board=ViewedPages(runs).at if runs else None, map_path=map_path)
    run(app, host, port, announce=lambda url: say(f"The viewer is at {url}/"))
