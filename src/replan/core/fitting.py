"""Keeping a reply within a model's context, whatever plan it answers."""

import re
from collections.abc import Callable, Sequence

# Qwen gives each digit a token, and a space before a digit too. Few words take one for every four letters.
_PIECE = re.compile(rb" ?[A-Za-z]{1,4}|.", re.DOTALL)

_BETWEEN = 2  # the quotes and comma, or the line break, that join two lines


def estimate_tokens(text: str) -> int:
    """Rather more than the tokens of our own sentences. For a model's text, only its length is safe."""
    return len(_PIECE.findall(text.encode(errors="replace")))


def fit(lines: Sequence[str], tokens: int, measure: Callable[[str], int] = estimate_tokens) -> list[str]:
    """The first lines that fit in so many tokens, and then one that counts the rest."""
    for count, line in enumerate(lines):
        tokens -= measure(line) + _BETWEEN
        if tokens < 0:
            return [*lines[:count], f"And {len(lines) - count} more."]
    return list(lines)
