"""The port world, which tests can hold up.

The plan ["wait", FOLDER] is not graded until FOLDER/go exists, and no proof ends while $HOLD_PROOFS exists.
"""

import os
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

    def solve(self, task, limits):
        hold = Path(os.environ["HOLD_PROOFS"])
        assert not task.task_id.endswith("-seed-13"), "An unlucky seed."
        print("A world may print.", flush=True)
        while hold.exists():
            hold.with_name(f"proving-{os.getpid()}").touch()
            time.sleep(0.02)
        return super().solve(task, limits)


WORLD = SlowWorld()
