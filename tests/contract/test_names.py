"""One class name means one thing. The worlds repeat a name only for the same job."""

import ast
from collections import defaultdict
from pathlib import Path

import replan


def test_no_two_classes_share_a_name():
    package, homes = Path(replan.__file__).parent, defaultdict(set)
    for path in package.rglob("*.py"):
        home = path.relative_to(package).as_posix().replace("worlds/rail/", "worlds/port/")
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].add(home)
    homes["Path"].add("pathlib")
    assert len(homes) > 100
    assert {name: sorted(found) for name, found in homes.items() if len(found) > 1} == {}
