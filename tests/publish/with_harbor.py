"""Harbor's own loader and trials, and verifiers' reader, on exported tasks. `.ci/formats` runs these."""

import asyncio
import shutil

import pytest
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.models.job.config import DatasetConfig
from harbor.models.task.task import Task
from harbor.models.trial.config import AgentConfig, EnvironmentConfig, TaskConfig, TrialConfig
from harbor.trial.trial import Trial
from verifiers.v1.tasksets.harbor.taskset import HarborConfig, parse_task

import replan
from replan.episode.options import EpisodeOptions
from replan.publish.harbor import write_harbor
from tests.publish.harbor_box import base_image, start
from tests.publish.test_harbor import WORLDS, folders


class Folders(BaseEnvironment):
    """A provider whose containers are boxes. It notes the network's policy, and enforces none."""

    base = None
    seen = None  # each command, with its box and the network's policy

    @staticmethod
    def type():
        return "folders"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(disable_internet=True, dynamic_network_policy=True)

    def _validate_definition(self):
        pass

    async def start(self, force_build):
        self.box = start(self.base, self.environment_dir, self.trial_paths.trial_dir / self.session_id)
        assert self.box.run("mkdir -p /logs/agent /logs/verifier /logs/artifacts").returncode == 0

    async def stop(self, delete):
        pass

    async def _apply_network_policy(self, network_policy):
        pass

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        self.seen.append((command, self.box.root, self.network_policy.network_mode.value))
        done = self.box.run(command, **env or {})
        return ExecResult(stdout=done.stdout, stderr=done.stderr, return_code=done.returncode)

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self.box / target_path)

    async def upload_dir(self, source_dir, target_dir):
        self.box.upload(source_dir, target_dir)

    async def download_file(self, source_path, target_path):
        shutil.copy(self.box / source_path, target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self.box / source_dir, target_dir, dirs_exist_ok=True)


def every_kind(world):
    """One task of each tier of each split that is not live."""
    pack = replan.load_pack(world)
    kinds = [(pack.for_split(split), split) for split in pack.splits if split != "live"]
    return pack.subset(
        [it for part, split in kinds for tier in part.tiers() for it in part.ids(split, tier)[:1]]
    )


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbor")
    write_harbor(folder, list(map(every_kind, WORLDS)), EpisodeOptions(reward="repaired"), None)
    return folder


@pytest.fixture(scope="module")
def base(exported, tmp_path_factory):
    dockerfile = folders(exported)[0] / "environment/Dockerfile"
    return base_image(dockerfile, tmp_path_factory.mktemp("base"), download=True)


def trial(folder, agent, base, tmp_path):
    Folders.base, Folders.seen = base, []
    config = TrialConfig(
        task=TaskConfig(path=folder),
        trials_dir=tmp_path,
        agent=AgentConfig(name=agent),
        environment=EnvironmentConfig(import_path=f"{__name__}:Folders"),
    )

    async def run():
        return await (await Trial.create(config)).run()

    result = asyncio.run(run())
    assert result.exception_info is None, result.exception_info.exception_traceback
    return result.verifier_result.rewards["reward"]


def test_harbor_loads_every_task(exported):
    found = asyncio.run(DatasetConfig(path=exported).get_task_configs())
    assert sorted(it.path for it in found) == folders(exported)
    names = {Task(folder).name for folder in folders(exported)}
    assert len(names) == sum(len(every_kind(world)) for world in WORLDS)


@pytest.mark.parametrize("world", WORLDS)
def test_the_stored_solution_earns_1_and_nothing_earns_0(exported, base, tmp_path, world):
    ours = [folder for folder in folders(exported) if folder.name.startswith(world)]
    largest = max(ours, key=lambda folder: (folder / "environment/task.json").stat().st_size)
    assert trial(largest, "oracle", base, tmp_path) == 1
    *_, (_, agents_box, network) = (it for it in Folders.seen if "solve.sh" in it[0])
    *_, (_, verifiers_box, _) = (it for it in Folders.seen if "test.sh" in it[0])
    assert network == "no-network"
    assert agents_box != verifiers_box
    assert not (agents_box / "tests").exists()
    assert trial(largest, "nop", base, tmp_path) == 0


def test_verifiers_reads_tasks_that_name_their_image(export, base, tmp_path):
    export("port", "--limit", 1, "--harbor", tmp_path / "out", "--image", "me/base")
    [folder] = folders(tmp_path / "out")
    data = parse_task(folder, 0, HarborConfig())
    assert (data.image, data.upload_environment, data.network_allow) == ("me/base", True, [])
    assert trial(folder, "oracle", base, tmp_path) == 1
