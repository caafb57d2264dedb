"""A translation unit, whichever format it came from."""

import re
from collections.abc import Iterable

import msgspec

from liveqe.events import Origin

_MACHINE = re.compile(r"(?i)machine|(?<![a-z])[ns]?mt(?![a-z])|google|deepl|microsoft|systran|amazon")


class Suggestion(msgspec.Struct):
    text: str
    origin: Origin
    quality: float = 0.0
    engine: str | None = None


class Unit(msgspec.Struct, kw_only=True):
    """`confirmed` is None where the file does not say.

    `filled_from` is where it says the target came from.
    """

    line: int
    id: str
    document: str | None = None
    source_lang: str | None
    target_lang: str | None
    source: str
    target: str
    suggestions: list[Suggestion] = []
    filled_from: Origin | None = None
    engine: str | None = None
    locked: bool = False
    confirmed: bool | None = None
    user: str | None = None
    timestamp: float | str | None = None
    seconds: float | None = None

    def filled(self) -> Suggestion | None:
        """The target, in a file that nobody has post-edited yet."""
        origin = self.filled_from or "mt"
        return Suggestion(self.target, origin, engine=self.engine) if self.target.strip() else None

    def suggestion(self) -> Suggestion | None:
        """What the editor started from: the best of the kind that filled the target, by default MT."""
        given = (each for each in self.suggestions if each.text.strip())
        return max(
            given, key=lambda each: (each.origin == (self.filled_from or "mt"), each.quality), default=None
        )


def names_machine(marks: Iterable[str | None]) -> bool:
    return bool(_MACHINE.search(" ".join(filter(None, marks))))


def quality_of(mark: str | None) -> float:
    number = re.match(r"\d+(\.\d+)?", mark or "")
    return float(number[0]) if number else 0.0
