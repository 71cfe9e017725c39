"""Good plans soon: sweep through the window again and again, settling the earliest clash first.

Nodes wait in stages, by the time of their earliest clash. A sweep takes each stage's most promising node,
so it ends with a plan, and the next sweep tries the second best.
"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from replan.worlds.rail.search.board import Clash
from replan.worlds.rail.search.tree import Node, Tree, children
from replan.worlds.rail.search.visits import NEVER

_STAGE_MINUTES = 5
_MOST_TRIES = 20  # to get beyond a stage, whose nodes may all be in a deadlock
_BIT_COST = 1  # a guess at what it will cost to clear one overfull bit
_REPEAT_COST = 30  # for a node with the same clashes as one that was no dearer: it has little to add


class Sweep:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._stages: defaultdict[int, list[tuple[float, int, Node, Clash]]] = defaultdict(list)
        self._cheapest: dict[int, int] = {}  # by the hash of a node's overfull bits
        self._newest_first = count(0, -1)

    def steps(self) -> Iterator[None]:
        """One for each node that is split. They end when no plan can beat the tree's best."""
        tree, stages, stage, tries = self._tree, self._stages, -NEVER, 0
        if tree.root.cost < tree.cost:
            self._add(tree.root, stage)
        while stages:
            stage = min([later for later in stages if later >= stage] or stages)
            *_, node, clash = heappop(stages[stage])
            if not stages[stage]:
                del stages[stage]
            if node.cost < tree.cost:
                reached = [self._add(child, stage) for child in children(node, tree.branches(node, clash))]
                tries += 1
                if max(reached, default=stage) > stage or tries == _MOST_TRIES:
                    stage, tries = stage + 1, 0
                yield

    def _add(self, node: Node, stage: int) -> int:
        """Put a node in its stage, which is no earlier than its parent's, and return that."""
        overfull = self._tree.overfull(node)
        clash = next(self._tree.clashes(node, overfull), None)
        if clash is None:
            return NEVER
        guess = node.cost + _BIT_COST * overfull.bit_count()
        if node.cost < self._cheapest.get(key := hash(overfull), NEVER):
            self._cheapest[key] = node.cost
        else:
            guess += _REPEAT_COST
        stage = max(stage, clash.minute // _STAGE_MINUTES)
        heappush(self._stages[stage], (guess, next(self._newest_first), node, clash))
        return stage
