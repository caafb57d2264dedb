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
    r"""\#[¡¿]?(?:DIV[/.]0|NAME|NULL|NUM|REF|VALUE|SPILL|CALC|BLOCKED|CONNECT|FIELD|BUSY|UNKNOWN|ERROR
            |WERT|BEZUG|ZAHL|VALEUR|NOM|NOMBRE|NUL|VALOR|VALORE|NOME|RIF|WAARDE|NAAM|VERW
            |ЗНАЧ|ССЫЛКА|ИМЯ)\ ?[!?]
      | \#(?:N[/.][ADB]\.?|NV|Н/Д|GETTING_DATA) | \#{6,} | Err:\d{3}""",
    re.VERBOSE,
)
_NEVER_TEXT = ("seconds", "revision", "reviewed", "timestamp", "segment_timestamp")


def is_error(cell: str) -> bool:
    """What a failed formula shows, such as `#DIV/0!`, `#N/A` or, in German, `#WERT!`."""
    return cell.startswith(("#", "Err:")) and bool(_ERROR.fullmatch(cell.strip()))


def reader_of(field: str) -> Callable[[str], Any]:
    """It gives "" where there is no value, and raises ValueError or KeyError for a wrong one."""
    value_of, in_any_language = _VALUES.get(field, _name), field in _NEVER_TEXT
    return lambda cell: value_of("" if is_error(cell) or (in_any_language and cell[:1] == "#") else cell)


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
