"""Faults of a translation that need no model to see."""

from liveqe.compiled import Array
from liveqe.events import Reason
from liveqe.text.flags import flags
from liveqe.text.languages import language

_MESSAGES = {
    "empty": "The translation is empty.",
    "untranslated": "The translation is a copy of the source.",
    "wrong_script": "The translation is not in the target language's script.",
    "tags": "The translation's tags are not the source's.",
    "placeholders": "The translation's placeholders are not the source's.",
    "numbers": "The translation's numbers are not the source's.",
}


def check(
    source: str, source_tokens: Array, mt: str, mt_tokens: Array, source_lang: str, target_lang: str
) -> tuple[Reason, ...]:
    """At most one reason for each flag. A reason's `kind` is the flag's name."""
    found = flags(source, source_tokens, mt, mt_tokens, language(target_lang))
    return tuple(Reason(name, _MESSAGES[name]) for name in found)
