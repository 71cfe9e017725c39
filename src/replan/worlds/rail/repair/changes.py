"""What a repair did to each train, in words and as a distance."""

from collections.abc import Iterator

from replan.core.repairing import ANEW, Change
from replan.worlds.rail.clock import clock
from replan.worlds.rail.task import RailTask
from replan.worlds.rail.verdict import Journey, Order, RailVerdict


def changes(task: RailTask, planned: RailVerdict, mended: RailVerdict) -> list[Change]:
    """A train that only runs later because its set does is not changed."""
    orders, found = {order.train: order for order in planned.orders}, []
    for before, after in zip(planned.journeys, mended.journeys, strict=True):
        train = before.train
        ignored = train in orders and not _obeyed(task, orders[train], before)
        anew = [*["loses an order that it cannot follow"] * ignored, *_rerouted(task, before, after)]
        waits = _new_waits(before, after)
        if words := anew + [
            f"is held at {task.layout.codes[point]} until {clock(at)}" for point, at, _ in waits
        ]:
            distance = ANEW if anew else max(later for _, _, later in waits)
            found.append(Change(train, distance, f"{train} {', and '.join(words)}."))
    return found


def _obeyed(task: RailTask, order: Order, journey: Journey) -> bool:
    if order.cancel:
        return not journey.points
    layout = task.layout
    codes, route = [layout.codes[point] for point in journey.points], layout.paths[order.train].run.route
    gone = layout.paths[order.train].run.fixed_from is not None
    leaves = {
        layout.codes[point]: minute
        for point, minute in zip(journey.points[gone:-1], journey.dep[gone:], strict=False)
        if task.network.points[point].kind != "junction"
    }
    starts = order.origin in (None, route[0]) or (
        order.origin == codes[0] and not layout.paths[order.train].moving
    )
    held = all(code in leaves and leaves[code] >= minute for code, minute in order.hold.items())
    return starts and order.to in (None, codes[-1]) and held


def _rerouted(task: RailTask, before: Journey, after: Journey) -> Iterator[str]:
    codes = task.layout.codes
    if before.points != after.points:
        yield f"runs {codes[after.points[0]]}-{codes[after.points[-1]]}" if after.points else "is cancelled"
        return
    for point in before.held:
        k = before.points.index(point)
        if after.dep[k] < before.dep[k]:
            yield f"loses its hold at {codes[point]}"


def _new_waits(before: Journey, after: Journey) -> list[tuple[int, int, int]]:
    """Each point where a train is now held for longer, until when, and by how many minutes."""
    planned = dict(zip(before.points, before.dep, strict=True))
    waits = ((point, after.dep[after.points.index(point)]) for point in after.held)
    return [(point, at, at - planned.get(point, 0)) for point, at in waits if at > planned.get(point, 0)]
