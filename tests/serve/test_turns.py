import asyncio

from replan.serve import turns


def test_a_job_that_fails_or_is_cancelled_holds_up_no_other():
    done = []

    async def ask():
        queue = turns.Turns()
        jobs = [lambda: next(iter([])), lambda: done.append("cancelled"), lambda: done.append("last")]
        failing, cancelled, last = map(queue.do, jobs)
        cancelled.cancel()
        await last
        return failing.exception()

    assert (type(asyncio.run(ask())), done) == (RuntimeError, ["last"])


def test_the_event_loop_runs_between_stretches(monkeypatch):
    monkeypatch.setattr(turns, "_STRETCH_SECONDS", -1)
    done = []

    async def ask():
        queue, loop = turns.Turns(), asyncio.get_running_loop()
        queue.do(lambda: loop.call_soon(done.append, "health"))
        await queue.do(lambda: done.append("step"))

    asyncio.run(ask())
    assert done == ["health", "step"]
