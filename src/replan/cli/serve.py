"""`replan serve`."""

from cyclopts import App

from replan.cli.common import err
from replan.serve.fast_start import import_openenv_quickly
from replan.serve.settings import VARIABLES, Settings

command = App(name="serve", config=VARIABLES)


@command.default
def serve(settings: Settings) -> None:
    """Serve a world over OpenEnv."""
    count = len(settings.served_pack())  # a mistake is reported before the slow imports
    style = settings.episode_options().style

    import_openenv_quickly()
    from replan.serve.app import create_app
    from replan.serve.run import run

    run(
        create_app(settings),
        settings.host,
        settings.port,
        announce=lambda url: err.print(
            f"Serving {count} {settings.world} tasks in the {style} style at {url}", soft_wrap=True
        ),
        ping_interval=settings.ping_interval,
        ping_timeout=settings.ping_timeout,
    )
