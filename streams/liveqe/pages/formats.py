"""How figures are written for people. A figure that is not known is a dash."""

from collections.abc import Callable
from functools import partial

_FORMS: dict[str, Callable[[float], str]] = {
    "whole": "{:,.0f}".format,
    "share": "{:.1%}".format,
    "setting": lambda share: f"{100 * share:.3g}%",
    "points": lambda hter: f"{100 * hter:.1f}",
    "hours": lambda hours: f"{hours:,.{2 if hours < 10 else 1}f}",
    "money": "{:,.2f}".format,
    "exact": "{:,.10g}".format,
}


def formatted(value: float | None, form: str) -> str:
    """
    >>> formatted(0.0903, "share"), formatted(1169, "money"), formatted(None, "hours")
    ('9.0%', '1,169.00', '–')
    """
    return "–" if value is None else _FORMS[form](value)


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "word"), counted(1200, "word")
    ('1 word', '1,200 words')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


BY_NAME: dict[str, Callable[..., str]] = {name: partial(formatted, form=name) for name in _FORMS}
BY_NAME["counted"] = counted
