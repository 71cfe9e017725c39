"""The OpenEnv Arena's submission format, with its limits. All of it is second-hand, from players' notes."""

import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from replan.core.errors import ReplanError, shown

MAX_TASKS = 50
MAX_TOKENS = 32_768
MAX_TOOL_SECONDS = 120

# A first part with a dot in it names a registry. Without one, the image is on Docker Hub.
_IMAGE = re.compile(
    r"((ghcr|docker)\.io/)?[a-z0-9][a-z0-9_-]*(/[a-z0-9][a-z0-9_.-]*)+(:\w[\w.-]{0,127})?(@sha256:[0-9a-f]{64})?"
)

Id = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9_.-]*\Z", max_length=128)]
Tokens = Annotated[int, Meta(ge=1, le=MAX_TOKENS)]


class ArenaTask(Struct, frozen=True, kw_only=True):
    task_id: Id
    split: Literal["train", "validation", "test"] = "train"
    reset_wall_s: Annotated[int, Meta(ge=120, le=300)] = 120
    rollout_wall_s: Annotated[int, Meta(le=3600)] = 3000
    verifier_wall_s: Annotated[int, Meta(le=1800)] = 120
    tool_wall_s: Annotated[int, Meta(le=MAX_TOOL_SECONDS)]
    tool_calls_total: Annotated[int, Meta(le=1024)]
    tool_calls_per_minute: Annotated[int, Meta(le=60)] = 60
    completion_tokens: Tokens = MAX_TOKENS  # observations count too
    context_tokens: Tokens = MAX_TOKENS
    memory_gib: Annotated[int, Meta(le=16)] = 2
    cpu_floor_vcpus: Literal[1, 2] = 1
    workspace_gib: Annotated[int, Meta(le=44)] = 2


class ArenaSubmission(Struct, frozen=True, kw_only=True, omit_defaults=True):
    submission_id: Id
    name: str
    image: str
    schema: dict[str, Any]
    tasks: Annotated[list[ArenaTask], Meta(min_length=1, max_length=MAX_TASKS)]
    example_actions: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=16)]
    finish_action: dict[str, Any]
    server_port: int
    source: Annotated[str, Meta(pattern=r"\Ahttps://\S+\Z")] | None = None
    dataset: Annotated[str, Meta(pattern=r"\A[\w.-]+/[\w.-]+\Z")] | None = None

    def check_limits(self) -> None:
        if not _IMAGE.fullmatch(self.image):
            raise ReplanError(
                f"The Arena takes an image on GHCR or Docker Hub, as in ghcr.io/owner/name:tag, "
                f"not {shown(self.image)}.",
                "unfit_for_arena",
            )
        try:
            msgspec.convert(msgspec.to_builtins(self), ArenaSubmission)
        except msgspec.ValidationError as error:
            raise ReplanError(
                f"The Arena would refuse this submission: {error}.", "unfit_for_arena"
            ) from None
