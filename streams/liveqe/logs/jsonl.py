"""JSON Lines: one object a row."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from liveqe.errors import InvalidInput
from liveqe.logs.lines import read_lines

_decoder = msgspec.json.Decoder(dict[str, Any])


def read_jsonl(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(read_lines(path), 1):
        if line and not line.isspace():
            try:
                yield number, _decoder.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                raise InvalidInput(f"{path}, line {number}: not one JSON object a line ({error})") from error
