"""What Phrase's MXLIFF adds to a `trans-unit`."""

from pathlib import Path

from liveqe.logs.cat.unit import Unit, origin_of, quality_of
from liveqe.logs.cat.xml import Element, elements, local
from liveqe.logs.marks import part_of
from liveqe.logs.markup import Markup, Node, prefix_of

NAMESPACE = "http://www.memsource.com/mxlf/2.0"
_M = f"{{{NAMESPACE}}}"
CONFIRMED = f"{_M}confirmed"


def users_in(path: Path) -> dict[str | None, str]:
    """Phrase names its editors after the last unit."""
    found = elements(path, "user", "group", "trans-unit")
    return {each.get("id"): each.get("username") for each in found if each.get("username")}


def read(unit: Unit, own: dict[str, str], parts: dict[str, list[Element]]) -> list[str]:
    """Returns the unit's comments."""
    unit.tool, unit.state = "phrase", own[CONFIRMED]
    unit.confirmed = unit.state not in ("0", "false", "")
    unit.locked |= own.get(f"{_M}locked") in ("true", "1")
    unit.filled_from = origin_of(own.get(f"{_M}trans-origin"))
    unit.user = own.get(f"{_M}modified-by") or own.get(f"{_M}created-by")
    unit.timestamp = quality_of(own.get(f"{_M}modified-at")) / 1_000 or None
    for statistic in parts.get("editing-stats", [()])[0]:
        if local(statistic.tag) == "editing-time":
            unit.seconds = quality_of(statistic.text) / 1_000
    return [each.text or "" for each in parts.get("comment", ())]


def has_room(unit: Markup, nodes: list[Node]) -> bool:
    """A unit holds one comment at most."""
    return all(part_of(unit.content(node)) is not None for node in nodes if node["name"] == "comment")


def comment(unit: Markup, root: Node, nodes: list[Node], note: str) -> None:
    old = next((node for node in nodes if node["name"] == "comment"), None)
    m = prefix_of(root, "confirmed")
    about = 'created-at="0" created-by="" modified-at="0" modified-by="" resolved="false"'
    place = next((node.start() for node in nodes if node["name"] == "tunit-metadata"), root.end("body"))
    unit.replace(*(old.span() if old else (place, place)), f"<{m}comment {about}>{note}</{m}comment>")


def lock(unit: Markup, root: Node) -> None:
    unit.set(root, f"{prefix_of(root, 'confirmed')}locked", "true")
