"""An OpenEnv environment that does nothing, served as OpenEnv serves it: the yardstick for our server."""

import socket

import uvicorn
from openenv.core.env_server import CallToolAction, CallToolObservation, Environment, Observation, State
from openenv.core.env_server.http_server import create_app


class Idle(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed=None, episode_id=None, **_):
        return Observation()

    def step(self, action, timeout_s=None, **_):
        return CallToolObservation(tool_name=action.tool_name, reward=0.0)

    @property
    def state(self):
        return State()


if __name__ == "__main__":
    app = create_app(Idle, CallToolAction, CallToolObservation, max_concurrent_envs=4096)
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])
