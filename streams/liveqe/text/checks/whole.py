"""Checks of the translation as a whole."""

from functools import lru_cache

import regex

from liveqe.events import Reason
from liveqe.text.checks.base import Check, Pair
from liveqe.text.checks.survey import survey
from liveqe.text.languages import Language, language
from liveqe.text.scanner import CAPITALS, SHAPE
from liveqe.text.tokens import spell

_UNICODE_SCRIPTS = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}
_ALSO_WRITTEN_IN = {"sr": "Latn", "kk": "Latn", "bs": "Cyrl", "uz": "Cyrl"}
_LETTER = regex.compile(r"\p{L}")


class Empty(Check):
    id = flag = "empty"
    message = "The translation is empty."

    def find(self, pair: Pair) -> Reason | None:
        return None if len(pair.mt.tokens) else Reason(self.flag, self.message)


class Untranslated(Check):
    id = flag = "untranslated"
    message = "The translation is a copy of the source."

    def find(self, pair: Pair) -> Reason | None:
        copied, _ = survey(pair.source.tokens, pair.mt.tokens)
        return Reason(self.flag, self.message) if copied else None


class WrongScript(Check):
    """Under half of the letters are the target's, leaving aside names that come from the source."""

    id = flag = "wrong_script"
    message = "The translation is not in the target language's script."

    def find(self, pair: Pair) -> Reason | None:
        source, mt = pair
        if (others := _other_scripts(language(mt.tag))) is None:
            return None
        right = len(others.sub("", mt.plain))
        names = {*spell(source.sent, source.tokens)} if right else set()
        words = spell(mt.sent, mt.tokens[mt.tokens[:, SHAPE] <= CAPITALS])
        foreign = (word for word in words if word not in names and others.fullmatch(word))
        return Reason(self.flag, self.message) if len(_LETTER.findall("".join(foreign))) > right else None


def may_be_foreign(mt: str, target: Language) -> bool:
    if target.script == "Latn" and len(mt.encode("ascii", "ignore")) > 0.85 * len(mt):
        return False
    others = _other_scripts(target)
    return others is not None and 2 * len(others.sub("", mt)) < len(mt)


@lru_cache(1024)
def _other_scripts(target: Language) -> regex.Pattern[str] | None:
    """Matches a run of characters that are not of the language's script."""
    if target.script is None:
        return None
    names = f"{_UNICODE_SCRIPTS.get(target.script, target.script)} {_ALSO_WRITTEN_IN.get(target.name, '')}"
    try:
        return regex.compile("[^" + "".join(rf"\p{{Script={name}}}" for name in names.split()) + "]++")
    except regex.error:
        return None
