"""ICU messages that choose between branches: `{n, plural, one {# file} other {# files}}`."""

import re
from dataclasses import dataclass, field

from liveqe.events import Reason
from liveqe.text.checks.base import Check, Pair, Piece, Text, blanked
from liveqe.text.checks.locales import locale_of

_HEAD = re.compile(r"\{\s*+([\w.-]++)\s*+,\s*+(plural|selectordinal|select)\s*+,(?:\s*+offset:\s*+\d++)?")
_KEY = re.compile(r"\s*+(?:([^\s{}]++)\s*+\{|\})")
_MARK = re.compile("'[{}]'|[{}#]")
_CATEGORIES = {"zero", "one", "two", "few", "many", "other"}


@dataclass
class Choice:
    """`start` and `end` are its head's. `branches` says of each key whether its text shows the number."""

    start: int
    end: int
    name: str
    kind: str
    branches: dict[str, bool] = field(default_factory=dict)


@dataclass
class Message:
    """`text` has a filler for the syntax, so that other checks read the branches as they read any text."""

    text: str
    choices: list[Choice] = field(default_factory=list)
    broken: Choice | None = None


def message_of(text: Text) -> Message:
    plain = text.plain
    if "{" not in plain or not _HEAD.search(plain):
        return Message(plain)
    message, syntax, at = Message(plain), [], 0
    inside: list[tuple[Choice, str] | None] = []  # None stands for the braces of a plain argument
    while mark := _MARK.search(plain, at):
        at, choice = mark.end(), None
        if mark[0] == "{" and (head := _HEAD.match(plain, mark.start())):
            message.choices.append(choice := Choice(*head.span(), head[1], head[2]))
            at = head.end()
        elif mark[0] == "}":
            if not inside:
                message.broken = message.broken or next(reversed(message.choices), None)
            elif closed := inside.pop():
                choice = closed[0]
        elif mark[0] in "{#":
            for each, key in filter(None, inside[-3:]):
                each.branches[key] |= mark[0] == "#" or plain.startswith(each.name, at)
            inside += [None] * (mark[0] == "{")
        if choice and (following := _KEY.match(plain, at)):
            syntax.append((mark.start(), at := following.end()))
            if following[1]:
                choice.branches[following[1]] = False
                inside.append((choice, following[1]))
        elif choice:
            message.broken = message.broken or choice
    if inside:
        message.broken = message.broken or message.choices[0] if message.choices else None
    message.text = blanked(plain, syntax)
    return message


def has_branches(pair: Pair) -> bool:
    """Languages differ in their number of branches, so what the branches hold cannot be counted."""
    return bool(pair.source.read(message_of).choices)


class _IcuCheck(Check):
    flag = "placeholders"
    signs = ("{",)


class IcuSyntax(_IcuCheck):
    id = "icu_syntax"
    message = "The braces of “{}” do not match."

    def find(self, pair: Pair) -> Reason | None:
        broken = pair.mt.read(message_of).broken
        if broken and not pair.source.read(message_of).broken:
            return self.at(pair.mt, broken.start, broken.end)
        return None


class IcuArguments(_IcuCheck):
    id = "icu_arguments"
    message = "The translation lacks “{}”. Its variable and keyword must stay as they are."

    def find(self, pair: Pair) -> Reason | None:
        sent, got = (
            [Piece(each.start, each.end, (each.name, each.kind)) for each in text.read(message_of).choices]
            for text in pair
        )
        return self.compare(pair, sent, got, counted=False)


class IcuBranches(_IcuCheck):
    """A select keeps its keys. A plural has the target language's categories, and still shows its number."""

    id = "icu_branches"
    message = "“{}” {}."

    def find(self, pair: Pair) -> Reason | None:
        originals: dict[tuple[str, str], list[Choice]] = {}
        for choice in pair.source.read(message_of).choices:
            originals.setdefault((choice.name, choice.kind), []).append(choice)
        for choice in pair.mt.read(message_of).choices:
            like = originals.get((choice.name, choice.kind), [])[:8]
            faults = [self._fault(original, choice, pair.mt.tag) for original in like]
            if faults and all(faults):
                return self.at(pair.mt, choice.start, choice.end, None, faults[0])
        return None

    def _fault(self, original: Choice, choice: Choice, tag: str) -> str:
        if choice.kind == "select":
            needed = allowed = set(original.branches)
        else:
            needed = {key for key in original.branches if key == "other" or key.startswith("=")}
            allowed = {key for key in choice.branches if key in _CATEGORIES or re.fullmatch(r"=\d+", key)}
            if (
                choice.kind == "plural"
                and "one" in original.branches
                and locale_of(tag).plural_form(3) == "few"
            ):
                needed.add("few")
        if unknown := choice.branches.keys() - allowed - original.branches.keys():
            return f"has the branch “{min(unknown)[:40]}”, and keys must not be translated"
        if lost := needed - choice.branches.keys():
            return f"lacks the branch “{min(lost)[:40]}”"
        if choice.kind != "select" and original.branches.get("other") and not choice.branches["other"]:
            return "has lost the # that shows its number"
        return ""
