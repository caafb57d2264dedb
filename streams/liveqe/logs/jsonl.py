"""JSON Lines: one object a row."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from liveqe.logs.headers import fields_in
from liveqe.logs.lines import read_lines
from liveqe.logs.reading import Found, Reading, bad

_decoder = msgspec.json.Decoder(dict[str, Any])
_NAMES = ("segment_id", "user", "tenant", "document", "domain", "engine")


def read_jsonl(path: Path, reading: Reading) -> Found:
    @lru_cache(maxsize=256)
    def renamed(keys: tuple[str, ...]) -> list[tuple[str, str]]:
        found = ((field, keys[places[0]]) for field, places in fields_in(keys, reading).items())
        return [(field, key) for field, key in found if key != field]

    for number, line in enumerate(read_lines(path, reading.encoding), 1):
        if line and not line.isspace():
            try:
                fields = _decoder.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                yield number, bad(f"not one JSON object a line ({error})")
                continue
            if others := renamed(tuple(fields)):
                fields |= {field: fields[key] for field, key in others}
            for name in _NAMES:
                if type(fields.get(name)) in (int, float):
                    fields[name] = str(fields[name]).removesuffix(".0")
            yield number, fields
