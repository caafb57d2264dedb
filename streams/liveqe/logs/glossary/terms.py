"""What TBX and tables share: a term's status, and the entry that terms make up."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from liveqe.errors import InvalidInput
from liveqe.glossary.entries import MAX_TERM_CHARACTERS, Entry

Status = Literal["preferred", "allowed", "forbidden", "keep"]

FORBIDDEN = (
    "forbidden|deprecated|superseded|obsolete|notrecommended|rejected|prohibited|banned|donotuse|avoid"
)
KEEP = "dnt|donottranslate|donttranslate|notranslate|untranslatable|nontranslatable|readonly|keep"
YES = {"yes", "y", "true", "x", "1", "ja", "wahr", "oui", "vrai", "✓"}
NO = {"no", "n", "false", "0", "nein", "falsch", "non", "faux", "-", ""}


@lru_cache(1024)
def letters(name: str) -> str:
    """`Do not translate` and `do_not_translate` are one name."""
    return re.sub(r"[\W_]", "", name.lower())


@lru_cache(1024)
def status_of(value: str) -> Status:
    """From TBX's picklists, such as `deprecatedTerm-admn-sts`, and from what people type."""
    name = letters(value)
    if re.match(FORBIDDEN, name):
        return "forbidden"
    if re.match(KEEP, name):
        return "keep"
    return "preferred" if name.startswith(("preferred", "standardized")) else "allowed"


def entry_of(terms: Iterable[tuple[str, str, Status]], keep: bool = False) -> Entry | None:
    """From each term's language tag, text and status."""
    entry = Entry(do_not_translate=keep)
    preferred: dict[str, int] = {}
    for tag, text, status in terms:
        if not (text := " ".join(text.split())):
            continue
        if len(text) > MAX_TERM_CHARACTERS:
            raise InvalidInput(f"{text[:30]!r}... is over a term's limit of {MAX_TERM_CHARACTERS} characters")
        listed = (entry.forbidden if status == "forbidden" else entry.terms).setdefault(tag, [])
        if status == "preferred":
            listed.insert(place := preferred.get(tag, 0), text)
            preferred[tag] = place + 1
        else:
            listed.append(text)
            entry.do_not_translate |= status == "keep"
    return entry if entry.terms or entry.forbidden else None
