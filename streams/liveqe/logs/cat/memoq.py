"""What memoQ's XLIFF adds to a `trans-unit`."""

import re

from liveqe.logs.cat.unit import COMMENT_TIME, Suggestion, Unit, guid, origin_of, quality_of
from liveqe.logs.cat.xml import Element, text_of
from liveqe.logs.marks import NAME, part_of
from liveqe.logs.markup import Markup, Node, prefix_of

_MQ = "{MQXliff}"
STATUS = f"{_MQ}status"
_DONE = re.compile(r"ManuallyConfirmed|Reviewer\dConfirmed|Proofread")


def read(unit: Unit, own: dict[str, str], parts: dict[str, list[Element]]) -> list[str]:
    """Returns the unit's comments."""
    unit.tool, unit.state = "memoq", own[STATUS]
    unit.confirmed = bool(_DONE.fullmatch(unit.state))
    unit.drafted = unit.state in ("PartiallyEdited", "Edited", "Rejected")
    unit.locked |= own.get(f"{_MQ}locked", "false") != "false"
    unit.user = own.get(f"{_MQ}lastchanginguser") or own.get(f"{_MQ}translatorcommitusername")
    if not (time := own.get(f"{_MQ}lastchangedtimestamp", "0001")).startswith("0001"):
        unit.timestamp = time
    for match in parts.get("insertedmatch", ()):
        name, texts = (
            match.get("source", ""),
            [text_of(match.find(f"{{*}}{n}")) for n in ("source", "target")],
        )
        machine = match.get("matchtype") == "1" or (not match.get("matchtype") and origin_of(name) == "mt")
        unit.filled_from = "mt" if machine else "tm"
        unit.engine = name.removeprefix("MT /").strip() or None if machine else None
        rate = quality_of(match.get("matchrate"))
        unit.suggestions.append(Suggestion(texts[1], unit.filled_from, rate, unit.engine, texts[0]))
    if unit.state == "MachineTranslated":
        unit.filled_from = "mt"
    elif unit.state in ("PreTranslated", "AssembledFromFragments") and quality_of(own.get(f"{_MQ}percent")):
        unit.filled_from = unit.filled_from or "tm"
    return [each.text or "" for group in parts.get("comments", ()) for each in group]


def comment(unit: Markup, root: Node, nodes: list[Node], note: str, number: int) -> None:
    mq = prefix_of(root, "status")
    new = (
        f'<{mq}comment id="{guid(number, note)}" creatoruser="{NAME}" time="{COMMENT_TIME}" deleted="false" '
        f'category="0" appliesto="Row" origin="User">{note}</{mq}comment>'
    )
    group = next((node for node in nodes if node["name"] == "comments"), None)
    if group is None:
        return unit.insert(root.end("body"), f"<{mq}comments>{new}</{mq}comments>")
    for old in unit.children(group):
        if part_of(unit.content(old)) is not None:
            unit.remove(old)
    unit.append(group, new)


def lock(unit: Markup, root: Node) -> None:
    unit.set(root, f"{prefix_of(root, 'status')}locked", "locked")
    unit.set(root, "translate", "no")
