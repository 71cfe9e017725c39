"""Print the JSON Schema of one group of the models that the viewer reads, or the names of the groups."""

import json
import pkgutil
import sys
from collections.abc import Iterator
from typing import is_typeddict

import msgspec

from replan.worlds import WORLDS

# Each group becomes src/generated/GROUP.ts, and so does each world's task and verdict.
GROUPS = {
    "api": ["replan.viewer.models:Message"],
    "board": [f"replan.evaluate.render.pages:{name}" for name in ("BoardPage", "ReportPage", "Transcript")],
}


def structs(base: type[msgspec.Struct]) -> Iterator[type[msgspec.Struct]]:
    for struct in base.__subclasses__():
        yield struct
        yield from structs(struct)


def sometimes_absent(struct: type[msgspec.Struct] | None) -> set[str]:
    """The fields that a struct's JSON may leave out."""
    if struct is None:
        return set()
    sparse = struct.__struct_config__.omit_defaults
    fields = msgspec.structs.fields(struct)
    return {it.encode_name for it in fields if it.default is msgspec.UNSET or (sparse and not it.required)}


def with_older_tuples(node: dict[str, object]) -> dict[str, object]:
    """The generator knows tuples only as JSON Schema wrote them before 2020."""
    if "prefixItems" in node:
        node["items"] = node.pop("prefixItems")
    return node


def schema(group: str) -> dict[str, object]:
    if group in GROUPS:
        models = [pkgutil.resolve_name(name) for name in GROUPS[group]]
    else:
        models = [WORLDS[group].task_type, WORLDS[group].verdict_type]
    _, definitions = msgspec.json.schema_components(models)
    definitions = json.loads(json.dumps(definitions), object_hook=with_older_tuples)
    by_name = {struct.__name__: struct for struct in structs(msgspec.Struct)}
    as_read = {it.__name__ for it in dict.__subclasses__() if is_typeddict(it)}
    for definition in definitions.values():
        # msgspec describes what it would read. The viewer gets what it writes, defaults included.
        if "properties" in definition and definition["title"] not in as_read:
            absent = sometimes_absent(by_name.get(definition["title"]))
            definition["required"] = [name for name in definition["properties"] if name not in absent]
    return {"$defs": definitions, "anyOf": [{"$ref": f"#/$defs/{name}"} for name in definitions]}


if __name__ == "__main__":
    print(json.dumps(schema(sys.argv[1]) if sys.argv[1:] else [*GROUPS, *WORLDS]))
