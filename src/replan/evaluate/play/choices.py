"""From what a user asks for to a run's player and header."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import filterfalse
from pathlib import Path

from msgspec import structs

from replan._version import __version__
from replan.core.errors import ReplanError, shown
from replan.core.wording import DEFAULT
from replan.episode.options import EpisodeOptions
from replan.episode.policies import OPTIMUM, REPLANNER, baseline_names
from replan.episode.wordings import require_prompt, require_wording
from replan.evaluate.play.flags import Connection
from replan.evaluate.play.program import read_program
from replan.evaluate.players import Player, ScriptedPlayer, policy_call
from replan.evaluate.programs.trial import program_call
from replan.evaluate.providers.conversation import HostedModel
from replan.evaluate.providers.endpoint import Endpoint, check_url, public_url, read_key, signs_in
from replan.evaluate.providers.player import ModelPlayer
from replan.evaluate.run.log import AGENT, RUN_FORMAT, Header, Sampling
from replan.evaluate.run.provenance import package_commit
from replan.evaluate.run.resuming import join, versions
from replan.evaluate.suite import parts as suite
from replan.sandbox import require_sandbox
from replan.tasks.loading import world_pack
from replan.tasks.pack import Pack
from replan.tasks.selection import Selection

_HOMES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_ANTHROPIC_MAX_TOKENS = 16_384  # its API has no default


def name_and_code(model: str | None, program: Path | None, code: bool | None) -> tuple[str, str | None]:
    """Of the player, who is a model or a program."""
    if callable(model):
        raise ReplanError("A function cannot play a run. Give a Python file as program.", "wrong_type")
    if model is not None and program is None:
        return model, None
    if model is not None or program is None:
        raise ReplanError("Name one player: either --model or --program.", "clashing_options")
    if code is False:
        raise ReplanError("A program cannot play without code.", "clashing_options")
    return read_program(program)


def choose_tasks(
    world: str, selection: Selection, options: EpisodeOptions, quick: bool, pack: Path | None
) -> Sequence[Pack]:
    """One pack of a world's tasks, or one for each part of the suite."""
    if options.code:
        require_sandbox()
    if world == suite.ALL:
        if pack or selection != Selection() or options.wording != DEFAULT:
            raise ReplanError(
                "The suite's tasks and wordings are fixed. For fewer tasks, use --quick.", "clashing_options"
            )
        return suite.suite_packs(code=options.code, quick=quick)
    if quick:
        raise ReplanError(
            "--quick is a part of the suite, so it goes with all. Use --limit.", "clashing_options"
        )
    offered = world_pack(world, pack)
    require_wording(offered.world, options.wording)
    return [selection.for_testing(offered)]


def require_prompts(packs: Sequence[Pack], options: EpisodeOptions) -> None:
    """Refuse at the start a task that a model could not be shown."""
    for pack in packs:
        if pack.world.has("too_long") and not options.code:
            for task_id in filterfalse(pack.needs_proof, pack.ids()):
                require_prompt(pack.parse(task_id))


def new_header(
    model: str,
    name: str | None,
    packs: Sequence[Pack],
    options: EpisodeOptions,
    rollouts: int = 1,
    url: str | None = None,
) -> Header:
    """A policy's header, which `choose_player` completes for a model. Only the suite has several packs."""
    for option, text in (("--model", model), ("--name", model if name is None else name)):
        if not (isinstance(text, str) and text and text.isprintable()):
            raise ReplanError(f"{option} must be printable text, not {shown(text)}.", "wrong_type")
    is_suite = len(packs) > 1
    return Header(
        replan_run=RUN_FORMAT,
        world=suite.ALL if is_suite else packs[0].world.name,
        suite=suite.VERSION if is_suite else None,
        model=model,
        name=name,
        provider="policy",
        sampling=Sampling(),
        options=replace(options, max_checks=options.checks, max_calls=options.calls),
        **versions(packs, code=options.code)._asdict(),
        package_version=__version__,
        package_commit=package_commit(),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        server=public_url(url) if url else None,
        rollouts=rollouts,
        tasks=[task_id for pack in packs for task_id in pack.ids()],
    )


def start_agent_run(
    world: str,
    folder: Path,
    name: str | None,
    selection: Selection,
    options: EpisodeOptions,
    quick: bool,
    pack: Path | None,
) -> None:
    """Make the folder of a run for an outside agent, unless it is there."""
    if options.style != "tools":
        raise ReplanError(f"An outside agent calls tools, so it has no {options.style} style.", "no_style")
    packs = choose_tasks(world, selection, options, quick, pack)
    header = new_header(AGENT if name is None else name, None, packs, options)
    require_prompts(packs, options)
    join(folder, structs.replace(header, provider="agent", pack_path=str(pack.resolve()) if pack else None))


def choose_player(
    header: Header, packs: Sequence[Pack], connection: Connection, sampling: Sampling
) -> tuple[Player, Header]:
    if header.program:
        program = ScriptedPlayer(partial(program_call, header.program))
        return program, structs.replace(header, provider="program")
    each = [baseline_names(pack.world) for pack in packs]
    model, policies = header.model, [*(it for it in each[0] if all(it in names for names in each)), REPLANNER]
    if model in policies and not (connection.provider or connection.base_url):
        if header.suite and model == OPTIMUM:
            raise ReplanError(
                f"The suite has live tasks, which {OPTIMUM} cannot play. Use {REPLANNER}.", "live_task"
            )
        return ScriptedPlayer(partial(policy_call, model)), header
    provider = connection.provider or "openai"
    maker = provider.partition("-")[0]  # whose SDK, key and address the API uses
    url, key = _address(maker, connection)
    if not (key or signs_in(maker)) and url == _HOMES[maker]:
        raise ReplanError(
            f"{shown(model)} is no built-in policy ({', '.join(policies)}), and {maker.upper()}"
            "_API_KEY is not set. Set it, or name another endpoint with --base-url or --provider. "
            "For a Python file of your own, use --program.",
            "no_key",
        )
    if provider == "anthropic":
        if sampling.seed is not None:
            raise ReplanError("Anthropic's API takes no seed.", "clashing_options")
        sampling = structs.replace(sampling, max_tokens=sampling.max_tokens or _ANTHROPIC_MAX_TOKENS)
    endpoint = Endpoint(maker, url, key, timeout=connection.timeout, retries=connection.retries)
    player = ModelPlayer(HostedModel(model, endpoint, sampling), provider)
    return player, structs.replace(header, provider=provider, sampling=sampling, endpoint=public_url(url))


def _address(maker: str, connection: Connection) -> tuple[str, str]:
    """The endpoint's URL and key."""
    key = read_key(connection.api_key_env or f"{maker.upper()}_API_KEY")
    if connection.api_key_env and not key:  # not repeated, in case it is the key itself
        raise ReplanError("--api-key-env takes the name of an environment variable, and this one is not set.")
    url = connection.base_url or os.environ.get(f"{maker.upper()}_BASE_URL") or _HOMES[maker]
    return check_url(url), key
