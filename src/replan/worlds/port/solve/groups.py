"""Groups of ships that are planned apart, and putting their plans together on one quay."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from replan.worlds.port.model.task import PortTask
from replan.worlds.port.model.verdict import Stay, total
from replan.worlds.port.plans.diagram import Diagram
from replan.worlds.port.plans.policies import first_come


@dataclass(eq=False)
class Group:
    """Some ships, as if no others called.

    Taking ships out of a legal plan leaves it legal, and changes no other ship's cost. So these ships cost
    at least `bound` in any plan for the whole task, and the bounds of separate groups add up.
    """

    stays: list[Stay]  # the best plan known for them
    bound: int
    parts: Sequence["Group"] = ()  # those that it was merged from
    polished: bool = False  # whether the search has had its longer turn

    @property
    def ships(self) -> list[int]:
        return [stay.ship for stay in self.stays]

    @property
    def cost(self) -> int:
        return total(self.stays)

    @property
    def proven(self) -> bool:
        return self.cost == self.bound

    def parts_within(self, size: float) -> Iterator["Group"]:
        """The largest groups of at most this many ships that it was merged from, directly or not."""
        for part in self.parts:
            yield from [part] if len(part.stays) <= size else part.parts_within(size)

    def add_up(self) -> None:
        """Raise the bound to what is now known of the parts."""
        for part in self.parts:
            part.add_up()
        self.bound = max(self.bound, sum(part.bound for part in self.parts))

    def caps(self, most: int) -> dict[int, int]:
        """The most that each ship can cost if the group costs at most `most`: what the others leave."""
        if not self.parts:
            return dict.fromkeys(self.ships, most)
        spare = most - sum(part.bound for part in self.parts)
        return {ship: cap for part in self.parts for ship, cap in part.caps(part.bound + spare).items()}


@dataclass(frozen=True)
class Combined:
    stays: list[Stay]  # a legal plan for all the ships
    clashes: list[set[int]]  # each ship that now costs more than in its group, with those in its way


def combine(task: PortTask, groups: Sequence[Group]) -> Combined:
    """Keep every stay that fits, larger groups' first, and find the others new places."""
    diagram = Diagram(task)
    placed: dict[int, Stay] = {}
    displaced = []
    for group in sorted(groups, key=lambda group: -len(group.stays)):
        for stay in group.stays:
            if diagram.fits(stay):
                placed[stay.ship] = diagram.add(stay)
            else:
                displaced.append(stay)
    # A group's own stays fit together, so each of these sets has a ship of another group.
    in_the_way = [[it.ship for it in placed.values() if _hinders(diagram, it, stay)] for stay in displaced]
    clashes, homeless = [], []
    for stay, others in zip(displaced, in_the_way, strict=True):
        if not _rehouse(diagram, placed, stay, others):
            clashes.append({stay.ship, *others})
            homeless.append(task.ship_by_id[stay.ship])
    for ship in homeless:
        placed[ship.id] = diagram.add(diagram.cheapest(ship))
    return Combined(list(placed.values()), clashes)


def _hinders(diagram: Diagram, placed: Stay, stay: Stay) -> bool:
    """Whether a placed ship takes any of the sections, cranes or movements that `stay` is short of."""
    if placed.departure < stay.berth_hour or stay.departure < placed.berth_hour:
        return False
    rules = diagram.task.rules
    at_work = range(max(placed.berth_hour, stay.berth_hour), min(placed.finish, stay.finish))
    moving = {placed.berth_hour, placed.departure} & {stay.berth_hour, stay.departure}
    return (
        (placed.section <= stay.last_section and stay.section <= placed.last_section)
        or any(diagram.cranes[hour] + stay.cranes > rules.crane_pool for hour in at_work)
        or any(diagram.moves[hour] >= rules.max_moves_per_hour for hour in moving)
    )


def _rehouse(diagram: Diagram, placed: dict[int, Stay], stay: Stay, others: list[int]) -> bool:
    """Place a ship at no extra cost if that is simple: elsewhere, or with one other ship re-planned."""
    ships = diagram.task.ship_by_id
    if new := diagram.within(ships[stay.ship], stay.cost):
        placed[new.ship] = diagram.add(new)
        return True
    for other in map(placed.__getitem__, others):
        diagram.remove(other)
        if new := diagram.within(ships[stay.ship], stay.cost):
            diagram.add(new)
            if moved := diagram.within(ships[other.ship], stay.cost + other.cost - new.cost):
                placed |= {new.ship: new, moved.ship: diagram.add(moved)}
                return True
            diagram.remove(new)
        diagram.add(other)
    return False


def merge(task: PortTask, groups: Sequence[Group], clashes: Iterable[set[int]]) -> list[Group]:
    """The groups, with those that share a clash made into one."""
    joined = [[group] for group in groups]
    for clash in clashes:
        hit = [parts for parts in joined if any(not clash.isdisjoint(part.ships) for part in parts)]
        joined = [parts for parts in joined if parts not in hit] + [[part for parts in hit for part in parts]]
    return [_merged(task, parts) if len(parts) > 1 else parts[0] for parts in joined]


def _merged(task: PortTask, parts: Sequence[Group]) -> Group:
    combined = combine(task, parts).stays
    # Combining can leave a long stay no room until all the others have gone; starting afresh cannot.
    afresh = first_come(task, (task.ship_by_id[stay.ship] for stay in combined))
    return Group(min(combined, afresh, key=total), sum(part.bound for part in parts), parts)
