"""The lines of a UTF-8 file, plain or gzip."""

import gzip
import zlib
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from liveqe.errors import InvalidInput

MAX_LINE_CHARACTERS = 400_000


def read_lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    number = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InvalidInput(
                        f"{path}, line {number}: over the limit of {MAX_LINE_CHARACTERS:,} characters"
                    )
                if "\0" in line:
                    raise InvalidInput(
                        f"{path}, line {number}: a NUL character, as in UTF-16; save the file as UTF-8"
                    )
                yield line.rstrip("\n")
    except UnicodeDecodeError as error:
        raise InvalidInput(
            f"{path} is not UTF-8 (byte {error.object[error.start]:#x}): save it as UTF-8"
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInput(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_together(*paths: Path) -> Iterator[tuple[str, ...]]:
    """Line by line from files of one length. Empty lines past the end of one of them do not count."""
    for number, lines in enumerate(zip_longest(*map(read_lines, paths)), 1):
        if None not in lines:
            yield lines
        elif any(line and line.strip() for line in lines):
            raise InvalidInput(
                f"{paths[lines.index(None)]} ends before line {number}, and the files must be parallel"
            )
