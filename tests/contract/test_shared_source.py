"""What is written once knows no world: outside `worlds/`, no source speaks of a train or a ship."""

import re
from pathlib import Path

import pytest

import replan

# "train" is also a split and a verb, and "ships" a verb, so those two count only where they are nouns.
WORLD_WORDS = re.compile(
    r"\b(?:an?|the|each|every|per|no|one|any|of|two|its|\d+)[ _](?:train(?![ _](?:split|tasks?))|ship)s?\b"
    r"|\b(?:train|ship)(?:'s|[ _]ids?\b)|\b(?:trains|ships)(?:_\w|[\"'])|\.(?:trains|ships?)\b|[\"']ship\b"
    r"|\b(?:berth|quay|crane|vessel|timetable|railway|headway)s?\b"
    r"|(?:==|!=)\s*[\"'](?:rail|port)[\"']",
    re.IGNORECASE,
)


@pytest.mark.parametrize(
    "line",
    [
        "for each train in",
        "a ship is late",
        "verdict.trains",
        'entry["ship"]',
        "trains_clean",
        'name == "rail"',
    ],
)
def test_the_search_finds_a_worlds_words(line):
    assert WORLD_WORDS.search(line)


@pytest.mark.parametrize("line", ["the train split", 'split="train"', "the pack that ships", "--port 8000"])
def test_the_search_lets_other_senses_pass(line):
    assert not WORLD_WORDS.search(line)


def without_examples(source):
    """A docstring's example has to be of some world."""
    return re.sub(r'>>> .*?"""', lambda example: "\n" * example[0].count("\n"), source, flags=re.DOTALL)


def test_no_shared_source_speaks_of_one_world():
    package = Path(replan.__file__).parent
    sources = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] != "worlds"]
    found = [
        f"{path.relative_to(package)}:{number}: {line.strip()}"
        for path in sources
        for number, line in enumerate(without_examples(path.read_text(encoding="utf-8")).splitlines(), 1)
        if WORLD_WORDS.search(line)
    ]
    assert len(sources) > 30
    assert found == []
