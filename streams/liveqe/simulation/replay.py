"""Predicts each row of a log, and learns it some rows later."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from liveqe.engine.engine import Engine, label_of
from liveqe.errors import InvalidInput
from liveqe.events import Label, PostEdit, Prediction

BATCH = 100  # rows that pass through each stage together, which keeps the processor's caches warm

Result = tuple[Prediction, Label | None]


def replay(
    engine: Engine, rows: Iterable[tuple[object, PostEdit]], delay: int = 0, blind: bool = False
) -> Iterator[Result]:
    """Takes (place, row), the place being for errors. A row that was not reviewed has no label.

    With `blind`, accepted rows are labelled but not learned, as when nobody post-edits them.
    """
    held: deque[tuple[object, PostEdit, Prediction]] = deque()
    remaining = iter(rows)
    while batch := [(place, row, row.segment()) for place, row in islice(remaining, BATCH)]:
        engine.analysis.prepare(row for _, row, _ in batch)
        results = []
        for place, row, segment in batch:
            try:
                held.append((place, row, engine.predict(segment)))
            except InvalidInput as error:
                raise error.at(place) from None
            if len(held) > delay:
                results.append(_settle(engine, *held.popleft(), blind))
        yield from results
    for waiting in held:
        yield _settle(engine, *waiting, blind)


def _settle(engine: Engine, place: object, row: PostEdit, prediction: Prediction, blind: bool) -> Result:
    try:
        if blind and prediction.decision == "accept" and row.reviewed:
            _, ter = engine.analysis.edits(row.mt or "", row.post_edit)
            return prediction, label_of(
                row, prediction.prediction_id, prediction.hter, row.user, row.domain, ter
            )
        answer = engine.learn(replace(row, prediction_id=prediction.prediction_id))
    except InvalidInput as error:
        raise error.at(place) from None
    return prediction, answer if isinstance(answer, Label) else None
