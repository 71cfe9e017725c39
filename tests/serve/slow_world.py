"""The port world, in which the plan ["wait", FOLDER] is not graded until FOLDER/go exists."""

import time
from pathlib import Path

from replan.worlds import port


class SlowWorld(type(port.WORLD)):
    def simulate(self, task, entries):
        if entries[:1] == ["wait"]:
            Path(entries[1], "waiting").touch()
            while not Path(entries[1], "go").exists():
                time.sleep(0.02)
        if entries == ["slow"]:
            time.sleep(0.2)
        return super().simulate(task, entries)


WORLD = SlowWorld()
