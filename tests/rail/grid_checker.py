"""A second opinion on rail plans, written from the rules alone and sharing no code with the simulator.

It reads plain dicts in the published layout and well-formed plans. Where the simulator compares intervals,
this marks every minute of every section and platform on a grid and looks for crowded cells. It is slow, and
meant to be plainly right.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations


@dataclass
class Result:
    cost: int = 0
    blame: dict = field(default_factory=lambda: defaultdict(set))  # the runs that each broken rule blames
    # The plan is illegal, and the rules leave open which other orders of a bad entry still apply.
    undecided: bool = False

    @property
    def legal(self):
        return not self.blame

    @property
    def broken(self):
        return set(self.blame)

    @property
    def blamed(self):
        return set().union(*self.blame.values())


@dataclass(frozen=True)
class Passage:
    train: str
    way: int
    enters: int
    leaves: int
    under_way: bool  # it was in this section when the task began


@dataclass(frozen=True)
class Presence:
    unit: str
    train: str
    way: int
    first: int
    last: int | None  # None: for good


@dataclass(frozen=True)
class Extent:
    """The part of its route that a run works, by route index, and its holds."""

    first: int
    last: int
    holds: dict


def check(task, plan):
    return Grid(task, plan).result


def minutes(clock):
    hours, rest = clock.split(":")
    return 60 * int(hours) + int(rest)


def is_moving(run):
    return run.get("fixed_arr") is not None


class Grid:
    def __init__(self, task, plan):
        self.task, self.rules = task, task["rules"]
        self.points = {point["code"]: point for point in task["network"]["points"]}
        self.line = list(self.points)
        self.runs = {run["id"]: run for run in task["runs"]}
        self.entries = {entry["train"]: entry for entry in plan}
        self.passages = defaultdict(list)  # by section number
        self.presences = defaultdict(list)  # by point
        self.result = Result()
        for unit in task["units"]:
            self.work(unit)
        for section, passages in self.passages.items():
            self.single_track(section, passages)
            self.headway(passages)
            self.closed(section, passages)
        for code, presences in self.presences.items():
            self.platforms(code, presences)

    def blame(self, rule, *trains):
        self.result.blame[rule].update(trains)

    # Orders

    def extent(self, run):
        """What is left of a run by its orders, less those that break continuity. None if it is cancelled."""
        entry = self.entries.get(run["id"], {})
        if entry.get("cancel"):
            if not is_moving(run):
                return None
            self.blame("continuity", run["id"])
            self.result.undecided |= bool(entry.keys() - {"train", "cancel"})
            entry = {}
        first, last = self.ends(run, entry)
        holds = {}
        for code, clock in entry.get("hold", {}).items():
            if code in run["route"][first:last] and self.points[code]["kind"] != "junction":
                holds[run["route"].index(code)] = minutes(clock)
            else:
                self.blame("continuity", run["id"])
        return Extent(first, last, holds)

    def ends(self, run, entry):
        route = run["route"]
        end = len(route) - 1
        here = run["fixed_to"] if is_moving(run) else 0
        asked = route.index(entry.get("from", route[0])), route.index(entry.get("to", route[-1]))
        first, last = asked
        if is_moving(run) or not self.points[route[first]]["turn"]:
            first = 0
        if last < here or not self.points[route[last]]["turn"]:
            last = end
        if first >= last:
            self.result.undecided |= first > 0 and last < end
            first, last = 0, end
        if (first, last) != asked:
            self.blame("continuity", run["id"])
        return max(first, here), last

    # Motion and cost

    def work(self, unit):
        """One set through its runs."""
        at, ready, since = unit.get("at"), unit.get("ready"), self.task["start"]
        worked = None
        for run in (self.runs[train] for train in unit["runs"]):
            extent = self.extent(run)
            if extent is None:
                self.result.cost += self.rules["cancel_cost"] * sum(run["stops"])
                continue
            if is_moving(run):
                arrives = self.come_in(run, extent)
            else:
                leaves = max(ready, run["dep"][extent.first], extent.holds.get(extent.first, 0))
                self.stand(at, run, since, leaves)
                if at != run["route"][extent.first]:
                    self.blame("continuity", run["id"])
                    self.stand(run["route"][extent.first], run, leaves, leaves)
                arrives = self.travel(run, extent, leaves, not run["stops"][extent.first])
                self.result.cost += self.rules["cancel_cost"] * sum(run["stops"][: extent.first])
            self.result.cost += self.rules["cancel_cost"] * sum(run["stops"][extent.last + 1 :])
            worked, at = run, run["route"][extent.last]
            since, ready = arrives, arrives + self.rules["turn_min"]
        self.hand_on(unit, worked or self.runs[unit["runs"][-1]], at, since, ready)

    def hand_on(self, unit, run, at, since, ready):
        self.stand(at, run, since, None)
        if after := unit.get("after"):
            self.result.cost += max(0, ready - after["dep"]) * after["stops"]
            if at != after["station"]:
                self.blame("continuity", run["id"])

    def come_in(self, run, extent):
        """A moving run, from where it is at the start. Returns its last arrival."""
        index, arrives = extent.first, run["fixed_arr"]
        if index < extent.last:
            arrives, leaves, stopped = self.call(run, extent, index, arrives)
            leaves = max(leaves, self.task["start"])
            self.stand(run["route"][index], run, arrives, leaves)
        if run.get("fixed_from") is not None:
            self.cross(run, index - 1, run["fixed_from"], arrives, under_way=True)
        if index > 0:
            self.arrive(run, index, arrives)
        return arrives if index == extent.last else self.travel(run, extent, leaves, stopped)

    def travel(self, run, extent, leaves, stopped):
        """A run from leaving its first point. Returns its last arrival."""
        for index in range(extent.first + 1, extent.last + 1):
            enters = leaves
            slow = [c["extra"] for c in self.over("slow", self.section(run, index - 1)) if enters in span(c)]
            running = run["seg"][index - 1] + max(slow, default=0) + self.rules["stop_loss"] * stopped
            arrives = max(run["arr"][index], enters + running)
            if index < extent.last:
                arrives, leaves, stopped = self.call(run, extent, index, arrives)
                self.stand(run["route"][index], run, arrives, leaves)
            elif not run["stops"][index]:
                arrives += self.rules["stop_loss"]
            self.cross(run, index - 1, enters, arrives)
            self.arrive(run, index, arrives)
        return arrives

    def call(self, run, extent, index, reaches):
        """Arrival and departure at a point on the way, and whether that is an unscheduled stop."""
        hold = extent.holds.get(index, 0)
        if run["stops"][index]:
            return reaches, max(reaches, run["dep"][index], hold), False
        if hold <= reaches:
            return reaches, reaches, False
        arrives = reaches + self.rules["stop_loss"]
        return arrives, max(arrives, hold), True

    def arrive(self, run, index, minute):
        if run["stops"][index] and minute >= self.task["start"]:
            late = max(0, minute - run["arr"][index])
            self.result.cost += late
            if late > self.rules["max_delay"]:
                self.blame("max_delay", run["id"])

    # The line

    def way(self, run):
        return self.line.index(run["route"][1]) - self.line.index(run["route"][0])

    def section(self, run, index):
        return min(self.line.index(code) for code in run["route"][index : index + 2])

    def over(self, kind, section):
        """The closures of one kind whose span takes in a section."""
        for closure in self.task["closures"]:
            ends = [self.line.index(code) for code in closure["where"]]
            if closure["kind"] == kind and min(ends) <= section < max(ends):
                yield closure

    def cross(self, run, index, enters, leaves, under_way=False):
        passage = Passage(run["id"], self.way(run), enters, leaves, under_way)
        self.passages[self.section(run, index)].append(passage)

    def stand(self, code, run, first, last):
        self.presences[code].append(Presence(run["unit"], run["id"], self.way(run), first, last))

    # The rules that need the grid

    def single_track(self, section, passages):
        if not self.task["network"]["sections"][section]["single"]:
            return
        for cell in cells(passages, lambda p: range(p.enters, p.leaves + self.rules["h_opp"])):
            if len({passage.way for passage in cell}) == 2:
                self.blame("single_track", *(passage.train for passage in cell))

    def headway(self, passages):
        gap = self.rules["h_follow"]
        for way in (1, -1):
            same = [passage for passage in passages if passage.way == way]
            entering = cells(same, lambda p: range(p.enters, p.enters + gap))
            leaving = cells(same, lambda p: range(p.leaves, p.leaves + gap))
            for cell in [*entering, *leaving]:
                if len(cell) > 1:
                    self.blame("headway", *(passage.train for passage in cell))
            for one, other in combinations(same, 2):
                if (one.enters - other.enters) * (one.leaves - other.leaves) < 0:
                    self.blame("headway", one.train, other.train)

    def closed(self, section, passages):
        shut = {minute for closure in self.over("closed", section) for minute in span(closure)}
        for passage in passages:
            if not passage.under_way and not shut.isdisjoint(range(passage.enters, passage.leaves)):
                self.blame("closed", passage.train)

    def platforms(self, code, presences):
        point = self.points[code]
        if point["tracks"] is None:
            return
        outages = [span(c) for c in self.task["closures"] if c["kind"] == "track" and c["where"][0] == code]
        changes = [*(p.last or p.first for p in presences), *(outage.stop for outage in outages)]
        grid = defaultdict(list)
        for p in presences:
            for minute in range(p.first, (max(changes) if p.last is None else p.last) + 1):
                grid[minute, p.way if point["directional"] else None].append(p)
        for (minute, _), cell in grid.items():
            room = (1 if point["directional"] else point["tracks"]) - sum(minute in out for out in outages)
            if len({presence.unit for presence in cell}) > room:
                self.blame("platforms", *(presence.train for presence in cell))


def span(closure):
    return range(closure["start"], closure["end"])


def cells(passages, minutes_of):
    """The passages that share each minute."""
    grid = defaultdict(list)
    for passage in passages:
        for minute in minutes_of(passage):
            grid[minute].append(passage)
    return grid.values()
