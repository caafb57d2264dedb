"""Predicts each row of a log, and learns it some rows later."""

from collections import deque
from collections.abc import Iterable, Iterator

import msgspec

from liveqe.engine.engine import Engine
from liveqe.errors import at
from liveqe.events import Label, PostEdit, Prediction, identity_of
from liveqe.labels.ter import ter


def replay(
    engine: Engine, rows: Iterable[tuple[object, PostEdit]], delay: int = 0, blind: bool = False
) -> Iterator[tuple[Prediction, Label | None]]:
    """Rows are (place, post-edit). A row that was not reviewed has no label.

    With `blind`, accepted rows are labelled but not learned, as when nobody post-edits them.
    """
    held: deque[tuple[object, PostEdit, Prediction]] = deque()
    for place, row in rows:
        with at(place):
            held.append((place, row, engine.predict(row.segment())))
        if len(held) > delay:
            yield _settle(engine, *held.popleft(), blind)
    for place, row, prediction in held:
        yield _settle(engine, place, row, prediction, blind)


def _settle(
    engine: Engine, place: object, row: PostEdit, prediction: Prediction, blind: bool
) -> tuple[Prediction, Label | None]:
    edit = msgspec.structs.replace(row, prediction_id=prediction.prediction_id)
    with at(place):
        if blind and prediction.decision == "accept" and row.reviewed:
            found = ter(row.mt or "", row.post_edit, engine.settings.tokenized)
            known = {
                "prediction_id": prediction.prediction_id,
                "predicted_hter": prediction.hter,
                **identity_of(row),
            }
            return prediction, Label(
                **known, user=row.user, domain=row.domain, hter=found.hter, tags=found.tags, gaps=found.gaps
            )
        answer = engine.learn(edit)
    return prediction, answer if isinstance(answer, Label) else None
