"""What a report keeps of one pass. Its size does not grow with the number of rows."""

from collections import Counter
from typing import NamedTuple

from liveqe.engine.engine import Engine
from liveqe.engine.names import shard_named
from liveqe.events import PostEdit, Prediction
from liveqe.pages.obstacles import Obstacles
from liveqe.quote.rates import count_words
from liveqe.simulation.replay import Played
from liveqe.simulation.report.accuracy import Accuracy
from liveqe.simulation.report.samples import Samples
from liveqe.simulation.report.totals import Totals

RISKS = (0.02, 0.05, 0.1, 0.2)
STALE_AFTER = 100  # post-edits; a lack of evidence that no prediction has named since then is over


class Scope(NamedTuple):
    """Without `details`, only the totals are kept."""

    rows: int
    max_seconds_per_word: float
    details: bool = True


class Findings:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.totals = scope, Totals(scope.max_seconds_per_word)
        self.accuracy, self.samples, self.obstacles = Accuracy(scope.rows), Samples(), Obstacles()
        self.suggestions: Counter[str] = Counter()
        self.needed: dict[str, int] = {}  # by pair: the post-edits that it still lacked at the end
        self._needed_at = 0
        self.repeats = 0

    def add(self, played: Played, engine: Engine) -> None:
        row, prediction, label = played.turn.row, played.prediction, played.label
        self.repeats += played.repeat
        if label is None or played.repeat:
            return
        words = count_words(engine.analysis.tokens("source", row.source))
        self.totals.add(row, prediction, label, words, engine.policy_of(row))
        if not self.scope.details or row.origin == "locked":
            return
        self.accuracy.add(played.turn.rank, played.learners, prediction, label)
        if row.origin == "tm":
            return
        self.samples.add(row, prediction, label)
        self.obstacles.add(prediction)
        self._note_needed(prediction)
        if prediction.decision != "accept":
            self._try_suggested(row, prediction.suggested, engine)

    def merge(self, other: Findings) -> None:
        self.totals.merge(other.totals)
        self.accuracy.merge(other.accuracy)
        self.samples.merge(other.samples)
        self.obstacles.merge(other.obstacles)
        self.suggestions.update(other.suggestions)
        self.needed |= other.needed
        self.repeats += other.repeats

    def _note_needed(self, prediction: Prediction) -> None:
        if needed := max((reason.needed or 0 for reason in prediction.reasons), default=0):
            self.needed = {"-".join(shard_named(prediction)[1:]): needed}
            self._needed_at = prediction.learned_from
        elif prediction.decision == "accept" or prediction.learned_from > self._needed_at + STALE_AFTER:
            self.needed = {}

    def _try_suggested(self, row: PostEdit, suggested: str | None, engine: Engine) -> None:
        """Counts the edits from the MT to the post-edit, and from the suggested text."""
        edits = engine.analysis.edits(row.mt or "", row.post_edit)[1].edits
        self.suggestions["edits"] += edits
        if suggested is not None:
            saved = edits - engine.analysis.edits(suggested, row.post_edit)[1].edits
            self.suggestions.update(segments=1, edits_saved=saved, better=saved > 0, worse=saved < 0)


class Passes(NamedTuple):
    """The errors are those of the `main` pass. Every saving is from a blind pass, by its risk."""

    main: Findings
    blind: dict[float, Findings]
