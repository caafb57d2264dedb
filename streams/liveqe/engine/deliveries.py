"""Tells a redelivery from a new event by where it stood in its input topic. No producer's clock is used."""

from liveqe.engine.stored.progress import Inputs
from liveqe.events import Position

MAX_LOGS = 4_096  # input partitions, counted anew when their topic is made anew
MAX_SPANS = 256  # of each. Forgetting the oldest can only let a repeat through.


def is_repeat(inputs: Inputs, origin: Position) -> bool:
    name = f"{origin.topic}/{origin.partition}"
    for first, last in inputs.spans.get(f"{name}/{origin.log}", ()):
        if first <= origin.offset <= last:
            return True
    offset, time = inputs.unnamed.get(name, (-1, 0.0))
    return origin.offset <= offset and origin.time <= time


def note(inputs: Inputs, origin: Position) -> None:
    """Whatever was read between `since` and this event, and was for this partition, has come before it."""
    name = f"{origin.topic}/{origin.partition}"
    if not origin.log:
        inputs.unnamed[name] = origin.offset, max(origin.time, inputs.unnamed.get(name, (0, 0.0))[1])
        return
    name, first, last, apart = f"{name}/{origin.log}", origin.since, origin.offset, []
    for span in inputs.spans.pop(name, ()):
        if span[0] <= last + 1 and first <= span[1] + 1:
            first, last = min(first, span[0]), max(last, span[1])
        else:
            apart.append(span)
    inputs.spans[name] = [*apart[1 - MAX_SPANS :], (first, last)]
    if len(inputs.spans) > MAX_LOGS:
        del inputs.spans[next(iter(inputs.spans))]
