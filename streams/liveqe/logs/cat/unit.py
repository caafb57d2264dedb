"""A translation unit, whichever format it came from."""

import re
from functools import lru_cache
from hashlib import blake2s

import msgspec

from liveqe.events import Origin
from liveqe.logs.inline import respelled
from liveqe.logs.marks import Mark, Note

COMMENT_TIME = "2000-01-01T00:00:00Z"  # comments need one, and the same job must give the same file
_KIND = re.compile(
    r"""(?P<mt>(?<=[a-z])N?MT(?![a-z])|(?i:(?<![a-z])[ans]?mt(?![a-z])|machine|auto(?:matic)?.?translat))
      | (?P<tm>(?<=[a-z])TM(?![a-z])|(?i:(?<![a-z])(?:sdl)?tm[xs]?(?![a-z])|memory|leveraged
            |(?:exact|fuzzy|id|document|context).match|auto-(?:propagated|aligned)))""",
    re.VERBOSE,
)
_ENGINES = re.compile(
    r"(?i)google|deepl|microsoft|\bbing\b|azure|systran|amazon|\baws\b|yandex|baidu|papago|watson|apertium"
    r"|language.?weaver|modernmt|\bmmt\b|etranslation|promt|kantan|intento|marian|opus|neural|\bllm\b"
    r"|gpt|openai|gemini|claude"
)


class Suggestion(msgspec.Struct):
    """`source` is the text that it translates, where the file gives that."""

    text: str
    origin: Origin
    quality: float = 0.0
    engine: str | None = None
    source: str = ""

    def for_source(self, source: str) -> Suggestion:
        """With its inline tags spelled as this source spells them."""
        if not self.source or self.source == source:
            return self
        return msgspec.structs.replace(self, text=respelled(self.text, self.source, source))


class Unit(msgspec.Struct, kw_only=True, gc=False):
    """One segment of a file."""

    line: int
    number: int  # of the element or entry that holds it
    part: int = 0  # its place in there, if that holds several segments
    lock_covers: int = 1  # how many segments can only be locked together; 0 if the format has no locks
    mid: str = ""  # the id of its marker or segment
    nested: bool = False  # whether that marker stands inside an inline tag
    tool: str = ""
    id: str
    document: str | None = None
    source_lang: str | None
    target_lang: str | None
    source: str
    target: str
    suggestions: list[Suggestion] = []
    filled_from: Origin | None = None  # where the file says that the target came from
    engine: str | None = None
    locked: bool = False
    state: str = ""
    confirmed: bool | None = None  # None where the file does not say
    drafted: bool = False  # whether the file says that somebody has typed in the target
    user: str | None = None
    timestamp: float | str | None = None
    seconds: float | None = None
    note: Note | None = None  # from an earlier scoring
    hollow_state: str = ""  # a confirmation that the MT had before anybody saw it

    def __str__(self) -> str:
        return f"line {self.line}"

    def filled(self) -> Suggestion | None:
        """The target, in a file that nobody has post-edited yet."""
        return self.described(self.target, self.filled_from or "mt") if self.target.strip() else None

    def described(self, text: str, origin: Origin) -> Suggestion:
        """A text with the origin and engine that the file gives it."""
        same = [each for each in self.suggestions if each.text == text]
        known = next((each for each in same if each.origin == origin or not self.filled_from), None)
        return Suggestion(
            text, known.origin if known else origin, engine=(known and known.engine) or self.engine
        )

    def suggestion(self) -> Suggestion | None:
        """What the editor started from: the best of the kind that filled the target, by default MT."""
        best, kind = None, self.filled_from or "mt"
        for each in self.suggestions:
            if each.text.strip() and (
                not best or (each.origin == kind, each.quality) > (best.origin == kind, best.quality)
            ):
                best = each
        return best and best.for_source(self.source)


def guid(number: int, text: str) -> str:
    """A comment's id, which is the same in every run."""
    digits = blake2s(f"{number} {text}".encode(), digest_size=16).hexdigest()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def note_of(mark: Mark, width: int | None = None) -> str:
    return mark.note(mark.at.part, mark.at.hollow_state, width)


@lru_cache(maxsize=1024)
def origin_of(*labels: str | None) -> Origin | None:
    """What the first label that tells says. Its last such word counts, and a maker's name only alone.

    >>> [origin_of(label) for label in ("ModernMT", "Microsoft Office TM", "Microsoft Translator", "Main")]
    ['mt', 'tm', 'mt', None]
    """
    for label in filter(None, labels):
        if words := list(_KIND.finditer(label)):
            return "mt" if words[-1]["mt"] else "tm"
        if _ENGINES.search(label):
            return "mt"
    return None


def quality_of(mark: str | None) -> float:
    number = mark and re.match(r"\d+(\.\d+)?", mark)
    return float(number[0]) if number else 0.0
