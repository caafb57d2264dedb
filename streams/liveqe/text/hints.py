"""Tells a mistaken language code from a real one."""

lazy from babel import Locale
lazy from babel.core import get_global

from liveqe.text.languages import language


def doubt_about(tag: str) -> str | None:
    """The usual mistake is a country's code in the place of its language's.

    >>> doubt_about("cs-CZ"), doubt_about("cz")
    (None, '“cz” is not a language code. Did you mean “cs”, for Czech?')
    """
    code, names = language(tag).name.partition("-")[0], Locale("en").languages
    likely = get_global("likely_subtags")
    if code in names or code in likely:
        return None
    meant = likely.get(f"und_{code.upper()}", "").partition("_")[0]
    hint = (
        f"Did you mean “{meant}”, for {names[meant]}?"
        if meant in names
        else "Use one such as “cs”, for Czech."
    )
    return f"“{code}” is not a language code. {hint}"
