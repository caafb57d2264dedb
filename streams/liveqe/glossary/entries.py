"""What a glossary holds. These types are also the JSON of `PUT /v1/glossary`, and are stored."""

from typing import Annotated

import msgspec

from liveqe.errors import InvalidInput
from liveqe.text.languages import language

MAX_ENTRIES = 500_000
MAX_TERM_CHARACTERS = 300

Term = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=MAX_TERM_CHARACTERS)]


class Entry(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One meaning, with its terms by language tag. A language's first term is the preferred one.

    `forbidden` terms must not be used for this meaning, or at all if the entry has no term in the
    source's language. With `do_not_translate`, the terms stay as they are in every language.
    """

    terms: dict[str, list[Term]] = {}
    forbidden: dict[str, list[Term]] = {}
    do_not_translate: bool = False


class Glossary(msgspec.Struct, dict=True, forbid_unknown_fields=True):
    """Entries in any number of languages, which apply in every direction. Never change one: replace it."""

    entries: Annotated[list[Entry], msgspec.Meta(max_length=MAX_ENTRIES)]

    def __post_init__(self) -> None:
        try:
            self.languages()
        except InvalidInput as error:
            raise ValueError(str(error)) from None  # which msgspec reports as it does any wrong field

    def tags(self) -> set[str]:
        return {tag for entry in self.entries for tag in (*entry.terms, *entry.forbidden)}

    def languages(self) -> list[str]:
        """The names of its languages."""
        return sorted({language(tag).name for tag in self.tags()})
