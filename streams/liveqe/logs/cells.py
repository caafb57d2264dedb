"""The values of a table's cells, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

_NO_VALUE = {"", "na", "n/a", "null", "none", "nan", "-"}
_TRUTH = dict.fromkeys(("true", "yes", "y", "1", "x"), True) | dict.fromkeys(
    ("false", "no", "n", "0", ""), False
)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")
_ERROR = re.compile(
    r"\#[¡¿]?[^\W\d][\w/.]{1,14} ?[!?]|\#(?:N[/.][A-Z]\.?|NV|Н/Д|GETTING_DATA)|\#{4,}|Err:\d{3}"
)


def is_error(cell: str) -> bool:
    """What a failed formula shows, in any spreadsheet's language: `#DIV/0!`, `#NAME?`, `#N/A`, `#WERT!`."""
    return bool(_ERROR.fullmatch(cell.strip())) and (cell.upper() == cell or cell.startswith("Err:"))


def reader_of(field: str) -> Callable[[str], Any]:
    """It gives "" where there is no value, and raises ValueError or KeyError for a wrong one."""
    value_of = _VALUES.get(field, _name)
    return lambda cell: value_of("" if cell.startswith(("#", "Err:")) and is_error(cell) else cell)


def _number(cell: str) -> float | str:
    """With a decimal point or comma. Where it has both, the first groups the digits."""
    text = "".join(unicodedata.normalize("NFKC", cell).split()).replace("'", "")
    if text.lower() in _NO_VALUE:
        return ""
    if clock := _CLOCK.fullmatch(text):
        return 3_600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if "," in text and "." in text:
        text = text.replace(min(",.", key=text.index), "")
    return float(text.replace(",", "."))


def _unless_missing(cell: str) -> str:
    return "" if cell.strip().lower() in _NO_VALUE else cell.strip()


def _name(cell: str) -> str:
    """Data frames write the id 12 as 12.0 once its column has a gap."""
    name = cell.strip()
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


_VALUES: dict[str, Callable[[str], Any]] = {
    "post_edit": lambda cell: cell if cell.strip() else "",
    "seconds": _number,
    "revision": _number,
    "reviewed": lambda cell: _TRUTH[cell.strip().lower()],
    "origin": lambda cell: cell.strip().lower(),
    "timestamp": _unless_missing,
    "segment_timestamp": _unless_missing,
}
