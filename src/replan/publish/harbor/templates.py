"""The texts of a Harbor task. Every path that a script needs is written here, and none in the archives."""

import msgspec

INSTRUCTION = """\
{rules}

{goal} Write it as JSON to the file /app/plan.json, as in:
{example}
When you stop, that file is graded, and nothing else. Without it you score 0.

You have Python 3.11, no network, and these:
- /app/task.json: the whole situation, for your programs. /app/schema.md explains its fields.
- `python3 /app/check.pyz /app/plan.json`: simulates a plan, and prints its rule breaks, cost and times. \
Use it as often as you like.

{situation}
"""

# The agent's network closes once it is set up: replan's packs, which hold the answers, can be downloaded.
CONFIG = """\
schema_version = "1.4"
artifacts = ["/app/plan.json"]

[task]
name = "replan/{name}"
description = {title}

[metadata]
category = {world}
difficulty = {tier}

[agent]
user = "agent"
network_mode = "no-network"
timeout_sec = 3600

[verifier]
environment_mode = "separate"
timeout_sec = 600

[environment]
{image}workdir = "/app"
cpus = 1
memory_mb = 2048
"""

BASE_IMAGE = f"""\
FROM python:3.11-slim
RUN pip install --no-cache-dir msgspec=={msgspec.__version__}
# The verifier has a copy of its own, so that it loads nothing from site-packages.
RUN pip install --no-cache-dir --target /opt/verifier msgspec=={msgspec.__version__}
RUN useradd --create-home agent
WORKDIR /app
RUN chmod 777 /app
"""

TASK_IMAGE = f"""\
{BASE_IMAGE}\
COPY task.json schema.md check.pyz /app/
"""

TEST = """\
#!/bin/sh
# Some trainers run this where the agent has worked, so it trusts nothing that it finds there.
set -eu
mkdir -p /logs/verifier
rm -rf /logs/verifier/reward.txt /logs/verifier/reward.json
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
base64 -d < /tests/verifier.b64 > "$scratch/verifier.pyz"
python3 -I -S "$scratch/verifier.pyz" /opt/verifier /tests/task.json /app/plan.json /logs/verifier/reward.txt
"""

SOLVE = """\
#!/bin/sh
cp /solution/plan.json /app/plan.json
"""

CARD = """
# replan as Harbor tasks

{count} tasks, in which an agent repairs a schedule after a disruption. Each pays the `{reward}` reward, from
0 to 1. Run them with `harbor run --path FOLDER`.

Each task's `solution/` holds its answer, and `tests/task.json` its id and optimal cost.
"""
