"""What is written into a job: a note for each segment, which is also read when the job comes back.

    liveqe: light_edit, predicted HTER 0.25
    terms: The glossary has Datei for file.
    Check: Akte
    Suggested: Die Datei speichern
    MT [8d1f3a]: "Die Akte speichern"

Editors overwrite the MT, so the note's last line keeps it. The key there is a checksum of the source, since
tools copy comments to other units, and split and join them.
"""

import re
import zlib
from contextlib import suppress
from typing import Any

import msgspec

from liveqe.events import Origin, Prediction, Segment
from liveqe.logs.inline import plain

NAME = "liveqe"
ACCEPTED = "accepted and locked by liveqe"
_RISK = "risk: The chance that it needs more than a small edit is too high."
_SHOWN_AS_RISK = ("risk", "audit", "unread")  # an editor must not see which segments check on them
_STRING = r'"(?:[^"\\]|\\.)*+"'
_FIRST_LINE = re.compile(
    rf"{NAME}(?: \((?P<part>\d{{1,9}})\))?: (?:(?P<decision>\w+), )?(?P<locked>locked, )?"
    r"predicted HTER (?P<hter>\d\.\d+)"
)
_LAST_LINE = re.compile(
    rf"(?P<origin>MT|TM) \[(?P<key>[0-9a-f]{{6}}) ?(?P<state>[^\]]{{0,99}})\]:(?P<mt>(?:\s*+{_STRING})+)"
)
_quoted, _unquoted = msgspec.json.Encoder().encode, msgspec.json.Decoder(str).decode


class Mark(msgspec.Struct, gc=False):
    """A scored segment. `at` is where its reader found it."""

    at: Any
    segment: Segment
    prediction: Prediction
    locked: bool = False

    def doubtful(self) -> list[tuple[int, int]]:
        """The spans of the MT's doubtful words, with neighbours joined."""
        spans: list[tuple[int, int]] = []
        joins = False
        for word in self.prediction.words or ():
            if bad := word.tag == "BAD":
                spans.append((spans.pop()[0] if joins else word.start, word.end))
            joins = bad
        return spans

    def phrases(self) -> str:
        mt = self.segment.mt
        return " | ".join([mt[start:end] for start, end in self.doubtful()])

    def note(self, part: int = 0, state: str = "", width: int | None = None) -> str:
        """`part` tells apart the segments of one unit. `width` cuts the MT into short lines."""
        prediction, mt = self.prediction, self.segment.mt
        verdict = f"{prediction.decision}, {'locked, ' * self.locked}" if prediction.decision else ""
        lines = [f"{NAME}{f' ({part})' if part else ''}: {verdict}predicted HTER {prediction.hter:.2f}"]
        lines += [
            _RISK if reason.kind in _SHOWN_AS_RISK else f"{reason.kind}: {reason.message}"
            for reason in prediction.reasons
        ]
        if phrases := self.phrases():
            lines.append(f"Check: {phrases}")
        if prediction.suggested is not None:
            lines.append(f"Suggested: {prediction.suggested}")
        if width and len(mt) > width:
            kept = "".join(f"\n{_quoted(mt[n : n + width]).decode()}" for n in range(0, len(mt), width))
        else:
            kept = f" {_quoted(mt).decode()}"
        label = "TM" if self.segment.origin == "tm" else "MT"
        lines.append(f"{label} [{_key(self.segment.source)}{state and f' {state}'}]:{kept}")
        return "\n".join(lines)


class Note(msgspec.Struct):
    """`state` is the unit's state when it was scored, if that already claimed a confirmation."""

    mt: str
    origin: Origin
    hter: float
    decision: str | None
    locked: bool
    state: str

    def metadata(self) -> dict[str, Any]:
        return {NAME: {"hter": self.hter, "decision": self.decision}}

    def still_locks(self, target: str) -> bool:
        return self.locked and target.split() == self.mt.split()


class Notes:
    """Those among a unit's comments."""

    def __init__(self, comments: str) -> None:
        self._found: dict[tuple[int, str], Note] = {}
        start = 0
        while (first := _FIRST_LINE.search(comments, start)) and (
            last := _LAST_LINE.search(comments, first.end())
        ):
            start = last.end()
            with suppress(msgspec.DecodeError):
                mt = "".join(_unquoted(each.replace("\n", " ")) for each in re.findall(_STRING, last["mt"]))
                origin: Origin = "tm" if last["origin"] == "TM" else "mt"
                note = Note(
                    mt, origin, float(first["hter"]), first["decision"], bool(first["locked"]), last["state"]
                )
                self._found.setdefault((int(first["part"] or 0), last["key"]), note)

    def on(self, source: str, part: int = 0) -> Note | None:
        return self._found.get((part, _key(source))) if self._found else None


def part_of(note: str) -> int | None:
    """The part that a note is for, or None if it is not liveqe's."""
    found = _FIRST_LINE.match(note)
    return int(found["part"] or 0) if found else None


def _key(source: str) -> str:
    return f"{zlib.crc32(plain(source).encode()) >> 8:06x}"
