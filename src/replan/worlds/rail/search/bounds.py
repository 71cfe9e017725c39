"""A proof: always split the node with the lowest bound, until that is no lower than the best plan."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, islice, zip_longest
from operator import itemgetter

from replan.worlds.rail.search.board import Clash
from replan.worlds.rail.search.tree import Branch, Node, Tree, children
from replan.worlds.rail.search.visits import NEVER

_MOST_CLASHES = 30  # that are tried at a node
_MOST_BOUNDING = 14  # the hardest of them, which make its bound: that work is exponential in their number
_HALVING = 11  # a branch that is this much dearer is taken to have half as many nodes below it
_DOUBLING = 250  # and a clash that is so many minutes later, twice as many


def bounds(tree: Tree) -> Iterator[int]:
    """After each node that is split, a cost that no legal plan is below. The last is the tree's best."""
    newest_first = count(0, -1)
    heap = [(tree.root.cost, next(newest_first), tree.root)]
    while heap and heap[0][0] < tree.cost:
        yield heap[0][0]
        bound, _, node = heappop(heap)
        for child, least in _split(tree, node):
            if least < tree.cost:
                heappush(heap, (max(bound, least), next(newest_first), child))
    yield tree.cost


def others_pay(tree: Tree) -> Iterator[list[int]]:
    """For each set, the least that the other sets cost each other. Each step raises these bounds."""
    trees = [tree.without(number) for number in range(len(tree.root.days))]
    for least in zip_longest(*map(bounds, trees), fillvalue=NEVER):
        yield [min(bound, others.cost) - tree.root.cost for bound, others in zip(least, trees, strict=True)]


def _split(tree: Tree, node: Node) -> Iterator[tuple[Node, int]]:
    """The children of a node's hardest clash, each with a bound from the others."""
    choices = []
    for clash in islice(tree.clashes(node, tree.overfull(node)), _MOST_CLASHES):
        if not (branches := tree.branches(node, clash)):
            return
        choices.append((_nodes_below(clash, branches), branches))
    if choices:
        hardest, *others = [branches for _, branches in sorted(choices, key=itemgetter(0))[:_MOST_BOUNDING]]
        for branch, child in zip(hardest, children(node, hardest), strict=True):
            yield child, child.cost + _least(others, {branch.set: branch.price}, tree.cost - child.cost)


def _nodes_below(clash: Clash, branches: Sequence[Branch]) -> float:
    """A guess, to compare clashes by. A late one may go away when an earlier one is settled."""
    return sum(0.5 ** (branch.price / _HALVING) for branch in branches) * 2 ** (clash.minute / _DOUBLING)


def _least(choices: Sequence[Sequence[Branch]], paid: dict[int, int], most: int) -> int:
    """The least that sets must pay, beyond what they have `paid`, to take a branch of each choice.

    One delay may settle several clashes, so a set pays only for its dearest branch. It looks no further
    than `most`.
    """
    for settled, branches in enumerate(choices, 1):
        if not any(branch.price <= paid.get(branch.set, 0) for branch in branches):
            for price, number, _, _ in branches:
                if (more := price - paid.get(number, 0)) < most:
                    most = more + _least(choices[settled:], paid | {number: price}, most - more)
            return most
    return 0
