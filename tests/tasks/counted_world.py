"""The port under another name. It notes each solve in $SOLVES, and holds it while $SOLVES.hold exists."""

import os
import time
from pathlib import Path

from replan.worlds import port


class Counted(type(port.WORLD)):
    name = "counted"

    def solve(self, task, limits):
        with Path(os.environ["SOLVES"]).open("a") as file:
            file.write(f"{os.getpid()} {task.task_id}\n")
        while Path(f"{os.environ['SOLVES']}.hold").exists():
            time.sleep(0.02)
        return super().solve(task, limits)


WORLD = Counted()
