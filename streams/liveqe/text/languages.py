"""Language tags as platforms write them: `de-DE`, `de_de`, `deu`, `zh-CHT`, `sr-Latn-RS`, `sr_RS@latin`."""

import re
from functools import lru_cache
from typing import NamedTuple

lazy from babel.core import get_global

from liveqe.errors import InvalidInput

_TAG = re.compile(
    r"""(?:zh-(?=cmn|yue|wuu|nan|hak))?(?P<code>[a-z]{2,3})
        (?:-(?P<script>[a-z]{4}|(?<=zh-)ch[st](?![a-z0-9])))?
        (?P<region>(?:-[a-z0-9]{1,8})*)
        (?:\.(?:utf|iso|euc|koi|gb|big|cp)[\w-]*)?(?:@(?P<modifier>[a-z]+))?  # gettext's""",
    re.VERBOSE,
)
_SCRIPTS = {
    "chs": "Hans",
    "cht": "Hant",
    "arabic": "Arab",
    "bengali": "Beng",
    "cyrillic": "Cyrl",
    "devanagari": "Deva",
    "hebrew": "Hebr",
    "ijekavianlatin": "Latn",
    "iqtelif": "Latn",
    "latin": "Latn",
    "roman": "Latn",
    "shaw": "Shaw",
}
_NOT_AS_IN_CLDR = {"no": "nb", "nor": "nb", "tw": "tw", "twi": "tw"}

# Shards are stored under their languages' names, so this list must not change. For a language that is not
# in it, a script that the tag spells out stays in the name, even if it is the usual one.
_NAMED_WITHOUT_SCRIPT = """
    af am ar as az be bg bn bo bs ca ckb cs cy da de el en eo es et eu fa fi fil fr ga gl gu ha he hi hr hu hy
    id ig is it ja ka kk km kn ko ky lb lo lt lv mg mk ml mn mr ms mt my nb ne nl nn or pa pl ps pt ro ru rw
    sa sd si sk sl so sq sr sv sw ta te tg th ti tk tr tt ug uk ur uz vi xh yi yo yue zh zu"""


class Language(NamedTuple):
    """`name` is the language, with its script where that is not the usual one. `region` is the rest."""

    name: str
    script: str | None
    region: str


@lru_cache(maxsize=4096)
def language(tag: str) -> Language:
    """Reads a BCP 47 tag or a gettext name. Aliases and likely scripts are CLDR's.

    >>> [language(tag).name for tag in ("de_DE", "deu", "zh-Hans-CN", "zh-TW", "sr-ME", "sr@latin")]
    ['de', 'de', 'zh', 'zh-Hant', 'sr-Latn', 'sr-Latn']
    """
    parts = _TAG.fullmatch(tag.strip().lower().replace("_", "-"))
    if not parts:
        raise InvalidInput(f"{tag[:40]!r} is not a language tag such as 'de', 'de-DE' or 'zh-Hant'")
    code, _, implied = _canonical(parts["code"]).partition("_")
    written, region, modifier = parts["script"], parts["region"][1:], parts["modifier"] or ""
    if len(modifier) == 4 and modifier not in ("euro", "quot"):  # as in sr@Latn
        written, modifier = modifier, ""
    given = _SCRIPTS.get(written or modifier, written and written.title())
    if modifier and modifier not in _SCRIPTS and modifier != "euro":
        region = f"{region}-{modifier}".lstrip("-")
    country = region.partition("-")[0][-2:].upper() if re.match(r"r?[a-z]{2}\b", region) else ""
    usual = _likely_script(code)
    script = given or implied or _likely_script(f"{code}_{country}") or usual
    plain = script == usual and (not given or code in _NAMED_WITHOUT_SCRIPT.split())
    return Language(code if plain else f"{code}-{script}", script, region)


def language_or_none(tag: str | None) -> Language | None:
    try:
        return language(tag) if tag else None
    except InvalidInput:
        return None


def _canonical(code: str) -> str:
    """The shorter code of the same language. Dari and Montenegrin, which CLDR makes regions, keep theirs."""
    alias = _NOT_AS_IN_CLDR.get(code) or get_global("language_aliases").get(code, code)
    return alias if re.fullmatch(r"([a-z]{2}|fil)(_[A-Za-z]{4})?", alias) else code


def _likely_script(key: str) -> str | None:
    likely = None if key.startswith("und") else get_global("likely_subtags").get(key)
    return likely and likely.split("_")[1]


def pair_fields(pair: str) -> dict[str, str]:
    """`source_lang` and `target_lang` from `en-de`, or with regions `en-US:de-DE`."""
    tags = pair.split(":" if ":" in pair else "-")
    if len(tags) != 2:
        raise InvalidInput(f"{pair!r} is not a pair such as en-de, or en-US:de-DE")
    for tag in tags:
        language(tag)
    return {"source_lang": tags[0], "target_lang": tags[1]}
