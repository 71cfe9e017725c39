"""Play one episode with whichever OpenEnv is installed: old_client.py URL TASK_ID ACTIONS_AS_JSON."""

import json
import sys
from importlib.metadata import version

from openenv import GenericEnvClient

url, task_id, actions = sys.argv[1:]
with GenericEnvClient(base_url=url).sync() as client:
    results = [client.reset(task_id=task_id), *map(client.step, json.loads(actions))]
    state = client.state()
steps = [[result.observation["output"], result.reward, result.done] for result in results]
print(json.dumps({"version": version("openenv"), "steps": steps, "step_count": state["step_count"]}))
