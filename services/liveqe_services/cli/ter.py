"""`liveqe ter`."""

import sys
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Option

from liveqe.errors import InvalidInput
from liveqe_services.cli.settings import Text
lazy from liveqe.labels.ter import ter as compared
lazy from liveqe.logs.lines import read_together


def ter(
    mt_file: Path, pe_file: Path, text: Text, encoding: Annotated[str, Option(help="Of both.")] = "utf-8"
) -> None:
    """Print HTER, edits, word tags and gap tags for each pair of lines, as JSON Lines."""
    write, encode = sys.stdout.buffer.write, msgspec.json.Encoder().encode
    for number, (mt, post_edit) in enumerate(read_together(mt_file, pe_file, encoding=encoding), 1):
        try:
            write(encode(compared(mt, post_edit, text.tokenized)) + b"\n")
        except InvalidInput as error:
            raise error.at(f"{mt_file} and {pe_file}, line {number}") from None
