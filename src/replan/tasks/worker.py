"""A process that calls functions for its parent, and the parent's end of its two pipes.

It runs this file as a script, so it never imports the user's main module. It shares no semaphore with its
parent, so there is nothing to track or leak when either is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, cast


class Worker:
    """Jobs and outcomes travel as pickled bytes, so one that does not unpickle leaves the pipe in step."""

    def __init__(self, nice: int) -> None:
        # Without -P, this folder's modules would come before Python's own.
        command = [sys.executable, "-P", __file__, str(nice), *map(str, sys.path)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._jobs = cast(IO[bytes], self._process.stdin)
        self._outcomes = cast(IO[bytes], self._process.stdout)

    def do(self, job: bytes) -> bytes | None:
        """The pickled result and error of a pickled function and arguments. None if the process died."""
        try:
            _send(job, self._jobs)
            return cast(bytes, pickle.load(self._outcomes))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return None

    def end(self) -> None:
        """Any thread may call it, in the middle of a job too."""
        self._process.kill()
        self._process.wait()
        self._outcomes.close()
        with suppress(OSError):  # for a job that it never read
            self._jobs.close()


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _outcome(job: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(job)
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        try:
            return pickle.dumps((None, error))
        except (pickle.PicklingError, AttributeError, TypeError):
            return pickle.dumps((None, RuntimeError(error.__notes__[-1])))


def _work(nice: str, *path: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent
    if sys.platform != "win32":
        os.nice(int(nice))
    sys.path[:] = path
    asked, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a world or a solver prints goes to the log
    jobs: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(asked))
        finally:
            os._exit(0)  # the parent has ended, so end in the middle of a proof too

    threading.Thread(target=listen).start()
    try:
        while True:
            _send(_outcome(jobs.get()), outcomes)
    finally:
        os._exit(1)


if __name__ == "__main__":
    _work(*sys.argv[1:])
