"""The CLDR locale that a language tag stands for."""

from functools import lru_cache

lazy from babel import Locale, localedata

from liveqe.text.languages import language


@lru_cache(4096)
def locale_name(tag: str) -> str:
    """The closest that CLDR has, or `root`.

    >>> locale_name("de-ch"), locale_name("zh-TW"), locale_name("de-JP"), locale_name("qaa")
    ('de_CH', 'zh_Hant_TW', 'de', 'root')
    """
    known = language(tag)
    code, region = known.name.partition("-")[0], known.region.partition("-")[0].upper()
    names = (f"{code}_{known.script}_{region}", f"{code}_{region}", f"{code}_{known.script}", code)
    return next((name for name in names if name in _names()), "root")


@lru_cache(1)
def _names() -> frozenset[str]:
    return frozenset(localedata.locale_identifiers())


@lru_cache(4096)
def locale_of(tag: str) -> Locale:
    return Locale.parse(locale_name(tag))


@lru_cache(4096)
def writes_percent_first(tag: str) -> bool:
    """As Turkish does, and as right-to-left text often is typed."""
    locale = locale_of(tag)
    return locale.percent_formats[None].pattern.startswith("%") or locale.text_direction == "rtl"
