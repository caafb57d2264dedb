"""The running error of each stream."""

from collections.abc import Iterable, Iterator

import msgspec

from liveqe.online.decisions import Verdict

RECENT = 0.98  # the weight that an error keeps with each later post-edit


class Stream(msgspec.Struct):
    """A stream's figures as they are published. `mae` is that of the model that answers."""

    tenant: str | None
    source_lang: str
    target_lang: str
    user: str
    domain: str | None
    post_edits: int
    mae: float
    learners: dict[str, float]
    recent: dict[str, float]
    mean_hter: float
    mean_predicted_hter: float
    accepted: int
    accepted_over_limit: int
    unread: bool = False  # the editor seems to confirm segments without reading them


class Score(msgspec.Struct):
    """The sums behind a `Stream`. The lists have an entry for each learner."""

    errors: list[float]
    recent: list[float]
    post_edits: int = 0
    hter: float = 0.0
    predicted: float = 0.0
    accepted: int = 0
    accepted_over_limit: int = 0

    def count(self, learners: list[float], verdict: Verdict | None, hter: float) -> int:
        """Counts a new post-edit, and returns its number."""
        self.post_edits += 1
        self.add(learners, verdict, hter, self.post_edits, 1, RECENT)
        return self.post_edits

    def add(
        self,
        learners: list[float],
        verdict: Verdict | None,
        hter: float,
        number: int,
        sign: int,
        keep: float = 1,
    ) -> None:
        """Puts in, or takes out, the label of post-edit `number`."""
        weight = RECENT ** (self.post_edits - number)
        for k, predicted in enumerate(learners):
            error = sign * abs(predicted - hter)
            self.errors[k] += error
            self.recent[k] = keep * self.recent[k] + weight * error
        self.hter += sign * hter
        self.predicted += sign * learners[0]
        if verdict and verdict.acceptable:
            self.accepted += sign
            self.accepted_over_limit += sign * (hter > verdict.max_hter)

    def published(self, names: tuple[str, ...], *stream: str | None) -> Stream:
        n = self.post_edits
        mae = {name: max(0.0, error / n) for name, error in zip(names, self.errors, strict=True)}
        weight = (1 - RECENT**n) / (1 - RECENT)
        recent = {name: max(0.0, error / weight) for name, error in zip(names, self.recent, strict=True)}
        totals = self.hter / n, self.predicted / n, self.accepted, self.accepted_over_limit
        return Stream(*stream, n, mae[names[0]], mae, recent, *totals)  # type: ignore[arg-type, call-arg]


def since(before: Iterable[Stream], after: Iterable[Stream]) -> Iterator[Stream]:
    """The post-edits and errors of each stream between two moments."""
    earlier = {msgspec.structs.astuple(stream)[:5]: stream for stream in before}
    for stream in after:
        old = earlier.get(msgspec.structs.astuple(stream)[:5])
        if old is None:
            yield stream
        elif count := stream.post_edits - old.post_edits:
            errors = {
                k: (v * stream.post_edits - old.learners[k] * old.post_edits) / count
                for k, v in stream.learners.items()
            }
            yield msgspec.structs.replace(
                stream, post_edits=count, learners=errors, mae=next(iter(errors.values()))
            )
