"""Faults of a translation that need no model to see. Each is one small class, and none knows another."""

from liveqe.compiled import Array
from liveqe.events import Reason
from liveqe.text.checks.base import Check, Pair, Text
from liveqe.text.checks.icu import IcuArguments, IcuBranches, IcuSyntax
from liveqe.text.checks.markdown import MarkdownCode, MarkdownEmphasis, MarkdownLinks
from liveqe.text.checks.numbers import Numbers, may_differ
from liveqe.text.checks.placeholders import Addresses, BrokenReference, NamedPlaceholders, Printf
from liveqe.text.checks.survey import survey
from liveqe.text.checks.tags import EmptiedTags, SameTags, TagOrder
from liveqe.text.checks.whole import Empty, Untranslated, WrongScript, may_be_foreign
from liveqe.text.languages import language

EMPTY, UNTRANSLATED, WRONG_SCRIPT, NUMBERS = Empty(), Untranslated(), WrongScript(), Numbers()
OF_MARKUP: tuple[Check, ...] = (
    *(IcuSyntax(), IcuArguments(), IcuBranches()),
    *(Printf(), NamedPlaceholders(), Addresses(), BrokenReference()),
    *(SameTags(), TagOrder(), EmptiedTags()),
    *(MarkdownLinks(), MarkdownEmphasis(), MarkdownCode()),
)
CHECKS = (EMPTY, UNTRANSLATED, WRONG_SCRIPT, *OF_MARKUP, NUMBERS)
_SIGNS = sorted({sign for each in OF_MARKUP for sign in each.signs})
_FIRST_OF_SIGNS = sorted({sign if sign[0] in "w:" else sign[0] for sign in _SIGNS})


def check(
    source: str, source_tokens: Array, mt: str, mt_tokens: Array, source_lang: str, target_lang: str
) -> tuple[Reason, ...]:
    """At most one reason for each flag. A reason's `kind` is the flag's name."""
    if not len(mt_tokens):
        return (Reason(EMPTY.flag, EMPTY.message),)

    # Most segments are plain and right, so quick looks choose the checks that can find anything.
    due: list[Check] = []
    copied, has_digits = survey(source_tokens, mt_tokens)
    if copied:
        due.append(UNTRANSLATED)
    if may_be_foreign(mt, language(target_lang)):
        due.append(WRONG_SCRIPT)
    both = f"{source} {mt} "
    if any(map(both.__contains__, _FIRST_OF_SIGNS)):
        both = both.replace("% ", "").replace("< ", "")
        signs = {sign for sign in _SIGNS if sign in both}
        due += [each for each in OF_MARKUP if not signs.isdisjoint(each.signs)] if signs else ()
    if has_digits and may_differ(source, source_tokens, mt, mt_tokens, source_lang, target_lang):
        due.append(NUMBERS)
    if not due:
        return ()

    pair = Pair(Text("source", source, source_tokens, source_lang), Text("mt", mt, mt_tokens, target_lang))
    reasons: dict[str, Reason] = {}
    for each in due:
        if each.flag not in reasons and (reason := each.find(pair)):
            reasons[each.flag] = reason
    return tuple(reasons.values())
