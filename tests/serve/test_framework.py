"""What replan does to OpenEnv, and what it relies on there."""

import ast
import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action, Observation, State

import replan.serve
from replan.serve.protocol.framework import OpenEnvServer

NEIGHBOUR = """
import replan.cli.serve, replan.serve.app, replan.serve.asgi
import openenv.core.env_server as server, openenv.core.rubrics as rubrics
assert server.MCPEnvironment
print(server.create_web_interface_app.__name__, rubrics.base.Rubric is replan.serve.protocol.rubric.Rubric)
"""
QUICK = """
import sys, replan.cli.serve
with replan.cli.serve.starting_quickly():
    import replan.serve.app
print(*sys.modules)
"""


@pytest.mark.slow
def test_importing_the_server_leaves_openenv_whole():
    printed = subprocess.run([sys.executable, "-c", NEIGHBOUR], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["create_web_interface_app", "True"]


@pytest.mark.slow
def test_a_server_starts_without_what_it_does_not_use():
    printed = subprocess.run([sys.executable, "-c", QUICK], capture_output=True, text=True, check=True)
    assert not {"fastmcp", "mcp", "gradio", "openai", "ortools", "wasmtime"} & set(printed.stdout.split())


def test_only_one_module_uses_the_private_members_of_openenv():
    owners = (OpenEnvServer(Idle, Action, Observation), Idle())
    private = {name for owner in owners for name in dir(owner) if name[0] == "_" and name[:2] != "__"}
    used = {
        (path.name, node.attr)
        for path in Path(replan.serve.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and node.attr in private
    }
    tested = ("_create_session", "_destroy_session", "_session_info", "_update_session_activity")
    assert used == {("framework.py", name) for name in tested}


class Idle(Environment):
    closed = False
    state = State()

    def reset(self):
        return Observation()

    def step(self, action):
        return Observation()

    def close(self):
        self.closed = True


class Noting(OpenEnvServer):
    def session_opened(self, session_id):
        self.opened = session_id


@pytest.fixture
def opened():
    server = Noting(Idle, Action, Observation)
    return server, *asyncio.run(server._create_session())


def test_a_new_session_is_announced(opened):
    server, session_id, _ = opened
    assert server.opened == session_id


def test_open_sessions_are_listed(opened):
    server, session_id, _ = opened
    assert server.session_ids() == [session_id]


def test_touching_a_session_moves_its_last_activity(opened):
    server, session_id, _ = opened
    server.get_session_info(session_id).last_activity_at = 0
    server.touch(session_id)
    assert server.get_session_info(session_id).last_activity_at > 0


def test_ending_a_session_closes_its_environment_and_frees_its_slot(opened):
    server, session_id, environment = opened
    asyncio.run(server.end_session(session_id))
    assert (environment.closed, server.active_sessions, server.session_ids()) == (True, 0, [])
