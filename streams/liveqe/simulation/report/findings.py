"""What a report keeps of one pass. Its size does not grow with the number of rows."""

from collections import Counter, defaultdict, deque
from functools import partial
from typing import NamedTuple

from liveqe.engine.engine import Engine
from liveqe.events import PostEdit
from liveqe.pages.obstacles import Obstacles
from liveqe.quote.rates import count_words, pair_of
from liveqe.simulation.replay import Played
from liveqe.simulation.report.accuracy import Accuracy
from liveqe.simulation.report.samples import Samples
from liveqe.simulation.report.totals import Totals

RISKS = (0.02, 0.05, 0.1, 0.2)
LATELY = 30  # segments; what earlier ones lacked in evidence has since come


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
        self._lacking: dict[str, deque[int]] = defaultdict(partial(deque, maxlen=LATELY))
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
        self._lacking[pair_of(row)].append(max((each.needed or 0 for each in prediction.reasons), default=0))
        if prediction.decision != "accept":
            self._try_suggested(row, prediction.suggested, engine)

    def merge(self, other: Findings) -> None:
        self.totals.merge(other.totals)
        self.accuracy.merge(other.accuracy)
        self.samples.merge(other.samples)
        self.obstacles.merge(other.obstacles)
        self.suggestions.update(other.suggestions)
        self._lacking |= other._lacking
        self.repeats += other.repeats

    def needed(self) -> dict[str, int]:
        """By pair, how many more post-edits the safest of its last segments lacked."""
        found = {pair: min(filter(None, lately), default=0) for pair, lately in self._lacking.items()}
        return {pair: count for pair, count in found.items() if count}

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
