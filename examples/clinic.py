"""A third world in one file: the one scanner of an invented clinic breaks down, and patients are rebooked.

    export PYTHONPATH=. REPLAN_WORLDS=clinic=examples.clinic
    replan serve clinic

docs/adding-a-world.md walks through it. Times are minutes after the clinic opens.
"""

from itertools import combinations, count, permutations
from pathlib import Path

from msgspec import Struct

from replan.core.drawer import Drawer, DroppedError, Source, seeded
from replan.core.errors import ReplanError
from replan.core.plans import EntryProblemError, read_entries, read_whole
from replan.core.repairing import ANEW, Change, Mended
from replan.core.solving import Solution
from replan.core.task import PublicTask
from replan.core.verdict import Verdict, Violation
from replan.core.world import World

TIERS = {"starter": 3, "quiet": 5, "busy": 6}  # patients in a task


class Patient(Struct, frozen=True):
    booked: int
    minutes: int
    urgency: int


class ClinicTask(PublicTask, frozen=True, kw_only=True):
    week: int
    patients: tuple[Patient, ...]
    down: tuple[int, int]  # the scanner is out from the first minute until the second


def read_starts(task, entries):
    def read(entry):
        patient = read_whole(entry.get("patient"), "patient")
        if not 0 <= patient < len(task.patients):
            raise EntryProblemError(f"there is no patient {patient}")
        return patient, read_whole(entry.get("start"), "start")

    return read_entries(entries, ("patient", "start"), read)


def breaks(task, starts):
    """Each break of a rule: its name, the patients that it blames, its minute and its sentence."""
    ends = {i: start + task.patients[i].minutes for i, start in starts.items()}
    for i, patient in enumerate(task.patients):
        if i not in starts:
            yield "missing", {i}, patient.booked, f"Patient {i} has no entry."
        elif starts[i] < patient.booked:
            yield "early", {i}, starts[i], f"Patient {i} is not there until {patient.booked}."
        elif starts[i] < task.down[1] and ends[i] > task.down[0]:
            yield "down", {i}, starts[i], f"Patient {i} needs the scanner while it is out."
    for i, j in combinations(sorted(starts), 2):
        if (minute := max(starts[i], starts[j])) < min(ends[i], ends[j]):
            yield "overlap", {i, j}, minute, f"Patients {i} and {j} share the scanner at {minute}."


def cost(task, starts):
    return sum(task.patients[i].urgency * (start - task.patients[i].booked) for i, start in starts.items())


def in_order(task, order, not_before=None):
    """The start of each patient's scan, as early as it can be in this order."""
    starts, free = {}, 0
    for i in order:
        start = max(free, task.patients[i].booked, not_before[i] if not_before else 0)
        if start + task.patients[i].minutes > task.down[0]:
            start = max(start, task.down[1])
        starts[i], free = start, start + task.patients[i].minutes
    return starts


def as_plan(starts):
    return [{"patient": i, "start": start} for i, start in sorted(starts.items())]


def greedy(task):
    """First booked, first scanned."""
    return as_plan(in_order(task, range(len(task.patients))))


class ClinicDrawer(Drawer):
    sources = (Source("Bookings", "Invented for this example", "MIT"),)

    def __init__(self, held_out):
        self.held_out = held_out

    def strata(self, split):
        return ["starter"] if split == "starter" else ["quiet", "busy"]

    def candidates(self, split, stratum):
        weeks = [week for week in range(1, 53) if (week in self.held_out) == (split == "eval")]
        for draw in count() if weeks else ():
            yield from (f"clinic-{week}-{stratum}-{draw}" for week in weeks)

    def draw(self, task_id):
        _, week, tier, _ = task_id.split("-")
        random = seeded(task_id)
        booked, patients = 0, []
        for _ in range(TIERS[tier]):
            patients.append(Patient(booked, random.choice([10, 20, 40]), random.randint(1, 5)))
            booked += patients[-1].minutes
        first = random.randrange(0, 120, 5)
        if first >= booked:
            raise DroppedError("the bookings are not disturbed")
        split = "starter" if tier == "starter" else "eval" if int(week) in self.held_out else "train"
        down = (first, first + random.randrange(20, 90, 5))
        return ClinicTask(
            task_id=task_id, split=split, difficulty=tier, week=int(week), patients=tuple(patients), down=down
        )

    def screen(self, task, rewards):
        if rewards["greedy"] > 0.85:
            raise DroppedError("greedy is good enough")


class Clinic(World):
    name = "clinic"
    title = "Rebook a scanner's patients after a breakdown."
    size_name = "patients"
    task_type = ClinicTask
    entry_schema = {  # noqa: RUF012
        "type": "object",
        "properties": {"patient": {"type": "integer"}, "start": {"type": "integer"}},
        "required": ["patient", "start"],
    }
    policies = {"empty": lambda task: [], "greedy": greedy}  # noqa: RUF012
    pack_path = Path(__file__).with_name("clinic.jsonl.gz")

    def simulate(self, task, entries):
        starts, problems = read_starts(task, entries)
        found = list(breaks(task, starts))
        size = len(task.patients)
        clean = size - len({i for _, blamed, _, _ in found for i in blamed})
        return Verdict(
            violations=[Violation(rule=rule, first=at, last=at, text=text) for rule, _, at, text in found],
            problems=problems,
            cost=cost(task, starts),
            size=size,
            clean=clean,
            delivered=clean / size,
        )

    def solve(self, task, limits):
        """Six patients have only 720 orders, so trying them all is the proof."""
        schedules = (in_order(task, order) for order in permutations(range(len(task.patients))))
        best = min(schedules, key=lambda starts: cost(task, starts))
        return Solution(as_plan(best), cost(task, best), bound=cost(task, best), floor=self.floor(task))

    def floor(self, task):
        return sum(cost(task, in_order(task, [i])) for i in range(len(task.patients)))

    def repair(self, task, entries):
        """Keep the plan's order, and start no scan earlier than the plan does."""
        asked, _ = read_starts(task, entries)
        wished = {i: asked.get(i, patient.booked) for i, patient in enumerate(task.patients)}
        starts = in_order(task, sorted(wished, key=wished.get), wished)
        changes = [
            Change(str(i), start - asked[i] if i in asked else ANEW, f"Patient {i} starts at {start}.")
            for i, start in starts.items()
            if start != asked.get(i)
        ]
        return Mended(as_plan(starts), changes)

    def group(self, task):
        return f"week {task.week}"

    def rules_text(self, task):
        return (
            "Give every patient a start minute on the clinic's one scanner. No scan starts before it was "
            "booked, overlaps another, or runs while the scanner is out; one may start as another ends. "
            "The cost is each patient's urgency times the minutes from booked to start."
        )

    def situation_text(self, task, detail):
        rows = [f"{i} {p.booked} {p.minutes} {p.urgency}" for i, p in enumerate(task.patients)]
        head = "The scanner is out from {} until {}.".format(*task.down)
        return "\n".join([head, "patient booked minutes urgency", *rows])

    def example_plan(self, task):
        return [{"patient": 0, "start": 600}]

    def drawer(self, record, held_out):
        if record is not None:
            raise ReplanError("The clinic is invented, and takes no record.")
        return ClinicDrawer(frozenset(range(5, 53, 5)) if held_out is None else held_out)


WORLD = Clinic()
