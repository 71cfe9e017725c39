"""The one module that touches OpenEnv's private members."""

from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from openenv.core.env_server.http_server import HTTPEnvServer


class OpenEnvServer(HTTPEnvServer):
    """OpenEnv's server, with public names for what it keeps private about its sessions."""

    @cached_property
    def environments(self) -> WeakValueDictionary[str | None, Any]:
        """By session."""
        return WeakValueDictionary()

    def session_ids(self) -> list[str]:
        """The sessions that are open."""
        return list(self._session_info)

    def touch(self, session_id: str | None) -> None:
        """Note that a session is in use."""
        if session_id:
            self._update_session_activity(session_id)

    async def end_session(self, session_id: str) -> None:
        """Close a session's environment, and free its slot."""
        await self._destroy_session(session_id)

    def session_opened(self, session_id: str) -> None:
        """Called for each new session, in the task that serves its client."""

    async def _create_session(self) -> tuple[str, Any]:
        session_id, environment = await super()._create_session()
        self.environments[session_id] = environment
        self.session_opened(session_id)
        return session_id, environment
