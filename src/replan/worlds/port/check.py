"""What the agent reads after a check, as JSON fields or as lines."""

from collections import defaultdict
from itertools import zip_longest
from typing import Any

from replan.core.world import Detail
from replan.worlds.port import words
from replan.worlds.port.cost import MOVE_COST
from replan.worlds.port.verdict import PortVerdict, Stay

# How many sentences and whole rows a compact check holds, so that no plan can flood the context.
_SENTENCES = 16
_ROWS = 44
_WORST_ROWS = 24  # where there are more ships than that, and the rest need room too
_FULL_SENTENCES = 200

_BRIEF = "id:departure, with ! if it breaks a rule"


def check_fields(verdict: PortVerdict, detail: Detail) -> dict[str, Any]:
    """The original's keys. Of very many ships, a compact check has whole rows only for the worst."""
    breaks = _breaks(verdict)
    listed, rest = list(verdict.stays), []
    if detail == "compact" and len(listed) > _ROWS:
        ranked = sorted(listed, key=lambda stay: (stay.ship not in breaks, -stay.cost))
        worst = {stay.ship for stay in ranked[:_WORST_ROWS]}
        listed = [stay for stay in verdict.stays if stay.ship in worst]
        rest = [stay for stay in verdict.stays if stay.ship not in worst]
    fields = {
        "violations": _sentences(verdict, detail),
        "delay_cost": verdict.delay_cost,
        "moves": verdict.moves,
        "ships": [_row(stay, breaks.get(stay.ship)) for stay in listed],
    }
    if rest:
        briefs = " ".join(_brief(stay, stay.ship in breaks) for stay in rest)
        fields["other_ships"] = f"({_BRIEF}) {briefs}"
    return fields


def check_lines(verdict: PortVerdict, detail: Detail) -> list[str]:
    breaks = _breaks(verdict)
    lines = _sentences(verdict, detail)
    if not verdict.stays:
        return lines
    parts = f"delay {verdict.delay_cost}, moves {verdict.moves} x {MOVE_COST}"
    lines.append(f"Of that: {parts}." if verdict.legal else f"Cost as it stands {verdict.cost}: {parts}.")
    if detail == "full":
        return [*lines, *(_line(stay, breaks.get(stay.ship)) for stay in verdict.stays)]
    return [*lines, f"Ships ({_BRIEF}):", " ".join(_brief(s, s.ship in breaks) for s in verdict.stays)]


def _breaks(verdict: PortVerdict) -> dict[int, list[str]]:
    """The rules that each ship breaks."""
    broken: dict[int, list[str]] = defaultdict(list)
    for violation in verdict.violations:
        for ship in violation.ships:
            if violation.rule not in broken[ship]:
                broken[ship].append(violation.rule)
    return dict(broken)


def _sentences(verdict: PortVerdict, detail: Detail) -> list[str]:
    """The violations by rule. If there are too many, the rules take turns, so that none is hidden."""
    by_rule: dict[str, list[str]] = defaultdict(list)
    for violation in verdict.violations:
        by_rule[violation.rule].append(violation.text)
    if "missing" in by_rule:
        absent = [violation.ships[0] for violation in verdict.violations if violation.rule == "missing"]
        by_rule["missing"] = [f"No entry for {words.ships(absent)}."]
    in_turns = [text for turn in zip_longest(*by_rule.values()) for text in turn if text]
    most = _FULL_SENTENCES if detail == "full" else _SENTENCES
    kept = set(in_turns[:most])
    lines = [text for texts in by_rule.values() for text in texts if text in kept]
    return [*lines, f"And {len(in_turns) - most} more."] if len(in_turns) > most else lines


def _row(stay: Stay, breaks: list[str] | None) -> dict[str, Any]:
    row = {
        "ship": stay.ship,
        "departure": stay.departure,
        "delay_h": stay.delay,
        "moved": stay.moved,
        "cost": stay.cost,
        "cranes": stay.cranes,
        "hours_alongside": stay.departure - stay.berth_hour,
    }
    return {**row, "breaks": breaks} if breaks else row


def _brief(stay: Stay, blamed: bool) -> str:
    late = f"{stay.delay}h late, " if stay.delay else ""
    price = f"({late}{'moved, ' if stay.moved else ''}cost {stay.cost})" if stay.cost or late else ""
    return f"{stay.ship}:{stay.departure}{'!' if blamed else ''}{price}"


def _line(stay: Stay, breaks: list[str] | None) -> str:
    return (
        f"Ship {stay.ship}: {words.sections(stay.section, stay.last_section)}"
        f"{' (moved)' if stay.moved else ''}, {stay.cranes} cranes, berths {stay.berth_hour}, "
        f"finishes {stay.finish}, leaves {stay.departure}, {stay.delay} h late, cost {stay.cost}"
        f"{'; breaks ' + ', '.join(breaks) if breaks else ''}."
    )
