"""What a shard remembers of post-edits after their rows have expired: hashes, which hold no text."""

from dataclasses import dataclass, field

from liveqe.engine.join.marks import Marks
from liveqe.engine.names import CONTENT, marks_by
from liveqe.engine.stored.units import Hashes

REMEMBERED = 4_000_000  # post-edits of each shard, at least


@dataclass
class Seen:
    """`sent` is sorted by editor, and is never rolled back. An erasure copies from it to `barred`."""

    sent: Marks = field(default_factory=Marks)
    learned: Marks = field(default_factory=Marks)
    barred: Marks = field(default_factory=Marks)

    def note(self, sent: int, learned: int) -> None:
        for marks, mark in ((self.sent, sent), (self.learned, learned)):
            marks.add(mark)
            if not marks.recent:
                marks.trim(REMEMBERED)

    def merge(self, hashes: Hashes) -> None:
        for marks, runs in (
            (self.sent, hashes.sent),
            (self.learned, hashes.learned),
            (self.barred, hashes.barred),
        ):
            for run in runs:
                marks.merge(run)

    def bars(self, mark: int) -> bool:
        return bool(self.barred) and mark % CONTENT in self.barred

    def bar(self, editor: bytes | None) -> None:
        """All that an editor has sent, or that anyone has."""
        low, high = (marks_by(editor), marks_by(editor) + CONTENT) if editor else (0, 2**64)
        self.barred.extend(mark % CONTENT for mark in self.sent.between(low, high))
