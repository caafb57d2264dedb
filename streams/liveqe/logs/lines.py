"""The bytes and lines of a file, plain or gzip."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import batched, zip_longest
from pathlib import Path
from typing import IO

from liveqe.errors import InvalidInput

MAX_LINE_CHARACTERS = 400_000
HEAD_BYTES = 2**20
_CONTROL = re.compile("[\x80-\x9f]")


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else io.FileIO(path) as file:
            yield io.BufferedReader(file, HEAD_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInput(f"{path}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def as_written(path: Path, encoding: str) -> Iterator[io.TextIOWrapper]:
    """Text that gives the same bytes when it is encoded again: it keeps line ends and a byte-order mark."""
    with opened(path) as raw:
        codec = codecs.lookup(encoding).name.removesuffix("-sig")
        if codec in ("utf-16", "utf-32"):
            codec += "-be" if raw.peek(1)[:1] in b"\xfe\0" else "-le"
        yield io.TextIOWrapper(raw, codec, newline="")


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    try:
        codec = codecs.lookup(encoding).name.removesuffix("-sig")
        "".encode(codec)
    except LookupError:
        raise InvalidInput(f"{encoding!r} is not an encoding, such as cp1252 or utf-16") from None
    wrong, number = f"{path} is not {codec.upper()}", 0
    try:
        with opened(path) as raw:
            if codec != "utf-8" and _is_utf8(raw.peek(HEAD_BYTES), codec):
                raise InvalidInput(f"{wrong} but UTF-8: leave out --encoding")
            file = io.TextIOWrapper(raw, codec)
            while line := file.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InvalidInput(
                        f"{path}, line {number}: over the limit of {MAX_LINE_CHARACTERS:,} characters"
                    )
                if "\0" in line or (codec != "utf-8" and _CONTROL.search(line)):
                    raise InvalidInput(f"{wrong} (a control character in line {number}): name its --encoding")
                yield (line if number > 1 else line.removeprefix("\ufeff")).rstrip("\n")
    except UnicodeError as error:
        raise InvalidInput(f"{wrong}: save it as UTF-8, or name its --encoding") from error


def _is_utf8(head: bytes, codec: str) -> bool:
    """Most encodings take any bytes, and would garble these without an error."""
    with suppress(UnicodeDecodeError):
        text = codecs.getincrementaldecoder("utf-8")().decode(head)
        return "\0" not in text and not head.decode(codec, "replace").startswith(text)
    return False


def write_text(file: IO[bytes], texts: Iterable[str], encoding: str, errors: str) -> None:
    encode = codecs.getincrementalencoder(encoding)(errors).encode
    for batch in batched(texts, 256, strict=False):
        file.write(encode("".join(batch)))


def read_together(*paths: Path, encoding: str = "utf-8") -> Iterator[tuple[str, ...]]:
    """Line by line from files of one length. Empty lines past the end of one of them do not count."""
    for number, lines in enumerate(zip_longest(*(read_lines(path, encoding) for path in paths)), 1):
        if None not in lines:
            yield lines
        elif any(line and line.strip() for line in lines):
            raise InvalidInput(
                f"{paths[lines.index(None)]} ends before line {number}, and the files must be parallel"
            )
