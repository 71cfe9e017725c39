"""OpenEnv's web UI at `/web`, with a tab that embeds the viewer.

The UI's own environment is shared by all visitors, so the tab leaves it alone: the viewer in its frame
plays an episode of its own.
"""

import copy
import os
from collections.abc import Callable
from html import escape
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import gradio as gr
import openenv.core.env_server.web_interface as web
from fastapi import FastAPI
from openenv.core.env_server.gradio_theme import OPENENV_GRADIO_CSS, OPENENV_GRADIO_THEME
from openenv.core.env_server.gradio_ui import build_gradio_app
from starlette.responses import RedirectResponse

from replan.core.errors import ReplanError
from replan.core.pack import Pack
from replan.core.task import Task

_CSS = """
.gradio-container { width: 100% !important; max-width: 1600px !important }
.pick { align-items: end !important; max-width: 720px }
.pick .wrap:has(input), .pick input[type=number] { border: 1px solid var(--input-border-color) !important }
.pick > button { height: 42px; margin-bottom: 10px; background: #1a7f37 !important }
.html-container:has(iframe) { padding: 0 !important }
"""


def mount_web(
    app: FastAPI, pack: Pack, factory: Callable[[], Any], action: type[Any], observation: type[Any]
) -> None:
    """Add `/web`, and send `/` there. The page asks nothing of any other host."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"  # OpenEnv makes the playground's Blocks, with no option
    environment = factory()
    manager = web.WebInterfaceManager(environment, action, observation, environment.get_metadata())
    playground = build_gradio_app(
        manager,
        web._extract_action_fields(action),
        manager.metadata,
        is_chat_env=False,
        title=manager.metadata.name,
        quick_start_md=web.get_quick_start_markdown(manager.metadata, action, observation),
    )
    tabs = gr.TabbedInterface([_try_tab(pack), playground], ["Try Environment", "Playground"])
    tabs.title = f"replan: {pack.world.name}"
    theme = copy.copy(OPENENV_GRADIO_THEME)
    theme._stylesheets = []  # its web fonts
    app.add_route("/", lambda _: RedirectResponse("web/"), include_in_schema=False)
    app.add_route("/web", lambda _: RedirectResponse("web/"), include_in_schema=False)
    gr.mount_gradio_app(app, tabs, path="/web", theme=theme, css=OPENENV_GRADIO_CSS + _CSS, ssr_mode=False)


def _try_tab(pack: Pack) -> gr.Blocks:
    def start(split: str, index: float | None) -> str:
        try:
            return _frame(pack.pick(split=split, index=index or 0))
        except ReplanError as error:
            raise gr.Error(escape(str(error)), print_exception=False) from None

    splits = list(pack.counts)
    sizes = ", ".join(f"{count} in {split}" for split, count in pack.counts.items())
    tab = gr.Blocks()
    with tab:
        with gr.Row(elem_classes="pick"):
            split = gr.Dropdown(splits, value=splits[0], label="Split")
            index = gr.Number(0, label="Index", precision=0)
            button = gr.Button("Play this episode", variant="primary")
        frame = gr.HTML(
            f"<h2>{escape(pack.world.title)}</h2><p>Play as an agent does. Tasks: {escape(sizes)}.</p>"
        )
        button.click(start, [split, index], frame, api_visibility="private", show_progress="hidden")
    return tab


def _frame(task: Task) -> str:
    # A new address each time, so that playing the same task again starts a new episode.
    page = f"../viewer/?embed={uuid4().hex[:8]}#/play/{quote(task.world.name)}/{quote(task.id, safe='')}"
    style = "width:100%;height:max(1040px,90vh);border:0;border-radius:12px"
    return f'<iframe title="Episode" src="{page}" style="{style}"></iframe>'
