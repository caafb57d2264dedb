"""The labels that WMT's parallel files may have: PREFIX.tags and PREFIX.hter."""

from math import isfinite
from pathlib import Path

import numpy as np

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.logs.lines import read_lines

_BAD = {"OK": 0, "BAD": 1, "0": 0, "1": 1}
PERCENT_ABOVE = 2  # the mean of the HTERs that are not 0


def tags_of(line: str, words: int) -> tuple[Array, Array | None]:
    """The tags of the words and, if the line has 2N+1 of them, of the gaps."""
    try:
        tags = np.array([_BAD[tag] for tag in line.upper().split()], np.uint8)
    except KeyError as error:
        raise InvalidInput(f"{error.args[0][:20]!r} is not OK or BAD") from None
    if len(tags) == words:
        return tags, None
    if len(tags) == 2 * words + 1:
        return tags[1::2].copy(), tags[::2].copy()
    raise InvalidInput(f"{len(tags)} tags do not fit {words} words, with gaps or without")


def read_hter(path: Path) -> list[float]:
    """As fractions, capped at 1. A file may have them in percent."""
    lines, values = list(read_lines(path)), []
    while lines and not lines[-1].strip():
        lines.pop()
    for number, line in enumerate(lines, 1):
        try:
            values.append(float(line.replace(",", ".").strip().removesuffix("%")))
        except ValueError:
            values.append(-1.0)
        if not (isfinite(values[-1]) and values[-1] >= 0):
            raise InvalidInput(f"{path}, line {number}: not an HTER")
    percent = sum(values) > PERCENT_ABOVE * sum(map(bool, values)) or any("%" in line for line in lines)
    return [min(1.0, value / 100 if percent else value) for value in values]
