"""What all the worlds of one process share: the turn to work, the workers and the metrics."""

import asyncio

from replan import sandbox
from replan.serve.errors import BusyError
from replan.serve.metrics import Metrics
from replan.serve.presence import while_present
from replan.serve.prover import Prover
from replan.serve.settings import Settings
from replan.serve.turns import Turns
from replan.tasks.pool import CORES, Pool, WorkerLostError

_SPARE_CORES = max(1, CORES - 1)  # one is left for the episodes


class Shared:
    """Programs and proofs each have their own workers, so that neither waits behind a queue of the other."""

    def __init__(self, settings: Settings) -> None:
        self.metrics = Metrics()
        self.turns = Turns()
        self.prover = Prover(settings.workers or min(4, _SPARE_CORES), settings.max_proofs, self.metrics)
        self.stopping = False
        self._programs = Pool(
            settings.workers or _SPARE_CORES, nice=10, on_loss=self.metrics.workers_lost.inc
        )
        self._has_code = settings.options.code
        if self._has_code:
            sandbox.require_sandbox()

    def open(self) -> None:
        if self._has_code:
            self._programs.submit(sandbox.prepare)

    async def run(self, program: sandbox.Program) -> sandbox.Outcome:
        """Run a program in a worker. If its client leaves first, it leaves the queue."""
        try:
            job = self._programs.submit(sandbox.run, program)
            with self.metrics.programs_waiting.track_inprogress():
                outcome = await while_present(asyncio.wrap_future(job))
        except WorkerLostError as error:
            raise BusyError(f"{error} The call cost nothing, and may be sent again.", error.code) from None
        self.metrics.programs.inc()
        return outcome

    def close(self) -> None:
        self.prover.close()
        self._programs.close()
