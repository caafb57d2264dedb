"""Language tags as platforms write them: `de`, `de-DE`, `de_de`, `zh-TW`, `sr-Latn-RS`."""

import re
from functools import lru_cache
from typing import NamedTuple

from liveqe.errors import InvalidInput

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?((?:-[a-z0-9]{1,8})*)")
_RENAMED = {"iw": "he", "in": "id", "ji": "yi", "no": "nb", "tl": "fil"}
_TRADITIONAL_REGIONS = ("tw", "hk", "mo")
_LANGUAGES_BY_SCRIPT = {
    "Latn": "af az bs ca cs cy da de en eo es et eu fi fil fr ga gl ha hr hu id ig is it lb lt lv mg ms "
    "mt nb nl nn pl pt ro rw sk sl so sq sv sw tk tr uz vi xh yo zu",
    "Cyrl": "be bg kk ky mk mn ru sr tg tt uk",
    "Arab": "ar ckb fa ps sd ug ur",
    "Deva": "hi mr ne sa",
    "Beng": "as bn",
    "Hebr": "he yi",
    "Ethi": "am ti",
    "Hans": "zh",
    "Hant": "yue",
    "Jpan": "ja",
    "Kore": "ko",
    "Grek": "el",
    "Armn": "hy",
    "Geor": "ka",
    "Gujr": "gu",
    "Guru": "pa",
    "Knda": "kn",
    "Mlym": "ml",
    "Orya": "or",
    "Sinh": "si",
    "Taml": "ta",
    "Telu": "te",
    "Thai": "th",
    "Laoo": "lo",
    "Khmr": "km",
    "Mymr": "my",
    "Tibt": "bo",
}
_USUAL_SCRIPT = {code: script for script, codes in _LANGUAGES_BY_SCRIPT.items() for code in codes.split()}


class Language(NamedTuple):
    """`name` is the language, with its script where that is not the usual one. `region` is the rest."""

    name: str
    script: str | None
    region: str


@lru_cache(maxsize=4096)
def language(tag: str) -> Language:
    """Reads a BCP 47 tag.

    >>> language("de_DE").name, language("zh-Hans-CN").name, language("zh-TW").name
    ('de', 'zh', 'zh-Hant')
    """
    parts = _TAG.fullmatch(tag.strip().lower().replace("_", "-"))
    if not parts:
        raise InvalidInput(f"{tag[:40]!r} is not a language tag such as 'de', 'de-DE' or 'zh-Hant'")
    code, region = _RENAMED.get(parts[1], parts[1]), parts[3][1:]
    usual = _USUAL_SCRIPT.get(code)
    implied = "Hant" if code == "zh" and region[:2] in _TRADITIONAL_REGIONS else usual
    script = parts[2].title() if parts[2] else implied
    return Language(code if script == usual else f"{code}-{script}", script, region)


def pair_fields(pair: str) -> dict[str, str]:
    """`source_lang` and `target_lang` from `en-de`, or with regions `en-US:de-DE`."""
    tags = pair.split(":" if ":" in pair else "-")
    if len(tags) != 2:
        raise InvalidInput(f"{pair!r} is not a pair such as en-de, or en-US:de-DE")
    for tag in tags:
        language(tag)
    return {"source_lang": tags[0], "target_lang": tags[1]}
