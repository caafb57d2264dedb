"""What a program fills in or follows, and a translation must keep to the letter."""

import re

from liveqe.events import Reason
from liveqe.text.checks.base import Check, Pair, Piece, Text, blanked
from liveqe.text.checks.icu import has_branches, message_of
from liveqe.text.checks.locales import writes_percent_first

_LETTERS = "A-Za-z0-9\u00c0-\u024f\u0400-\u04ff"
_ADDRESS = re.compile(
    rf"""(?<![A-Za-z])(?:[A-Za-z]{{2,10}}://|www\.)[{_LETTERS}!#$%&'(*+,./:;=?@_~-]*[{_LETTERS}/=_#-]
    | (?<![{_LETTERS}._+-])[{_LETTERS}._+-]{{1,64}}+@(?:[{_LETTERS}-]{{1,63}}+\.){{1,8}}[A-Za-z]{{2,24}}""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""(?=[%{$_<&])(?:
      (?P<escaped> %% )
    | (?P<named>
          \{\{[^{}\n]{1,80}\}\}\}? | \{%[^{}\n]{1,80}%\} | <%[^<>\n]{1,80}%>     # templates
        | [$%]?\{\ ?[$\#]?[\w.\[\]-]{0,80}+(?:\ ?[,:!][^{}\n]{0,60})?\ ?\}       # {0}, ${x}, {n, number}
        | %(?:\d\$)?\#@\w{1,80}@                                                # Apple's plurals
        | %\(\w{1,80}\)[-+0\#]?\d{0,3}(?:\.\d{1,3})?[a-z] | %<\w{1,80}>[a-z]     # Python, Ruby
        | (?<!\d)%(?![sd]%)[A-Za-z_][A-Za-z0-9_]{1,80}+%                        # %PATH%
        | (?<![A-Za-z0-9_])__[^\W_]\w{0,80}?__(?![A-Za-z0-9_])                  # __count__
        | \$t\([\w.:]{1,80}\) | (?<![A-Za-z])\$[A-Za-z_][A-Za-z0-9_]{1,80}+\$?   # $t(key), $name
        | &[A-Za-z][\w.]{2,40};                                                 # an entity of a DTD
      )
    | (?:(?<!\d)%|%(?=\d\$))(?:(?P<position>\d{1,2})\$)?
      (?P<format> [-+0\#']?(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh?|ll?|[zjtLq])?
          (?: [sdiufeEgGxXcpvrSD@](?![a-z]) | (?<!\d\ %)[sd] | @ ) )
    | (?<!\d)(?P<numbered> %L?[1-9]\d?(?!\d) | %L?n(?![a-z]) )                   # Qt
    )""",
    re.VERBOSE,
)
_FREE_SPACE = re.compile(r"(?<=\{\{|\{%|<%) +| +(?=\}\}|%\}|%>|,)|(?<=,) +")
_BROKEN = re.compile(
    r"&(?: (?:amp|lt|gt|quot|apos|nbsp|# ?\d{1,7}) ?|(?:amp|lt|gt|quot|apos|nbsp|# ?\d{1,7}) );"
)


def addresses_of(text: Text) -> list[Piece]:
    if not any(sign in text.plain for sign in Addresses.signs):
        return []
    return [Piece(*match.span(), match[0]) for match in _ADDRESS.finditer(text.plain)]


def _matches(text: Text) -> list[re.Match[str]]:
    plain = text.read(message_of).text
    if addresses := text.read(addresses_of):
        plain = blanked(plain, addresses)
    return [match for match in _PLACEHOLDER.finditer(plain) if not match["escaped"]]


def placeholders_of(text: Text, other: Text) -> list[re.Match[str]]:
    """In Turkish, `%5` is five percent, unless the other text has `%5` too."""
    found = text.read(_matches)
    if found and writes_percent_first(text.tag):
        shared = set() if writes_percent_first(other.tag) else {match[0] for match in other.read(_matches)}
        return [match for match in found if not match["numbered"] or match[0] in shared]
    return found


class Printf(Check):
    """Arguments without a number are filled in by their order, so they may only move with one."""

    id = "printf"
    flag = "placeholders"
    message = "The translation lacks “{}”, or has it in another argument's place."
    signs = ("%",)

    def find(self, pair: Pair) -> Reason | None:
        sent, got = (self._arguments(text, in_order=not has_branches(pair)) for text in pair)
        return self.compare(pair, sent, got, counted=False)

    def _arguments(self, text: Text, in_order: bool) -> list[Piece]:
        pieces, unnumbered = [], 0
        for match in text.read(_matches):
            if match["format"]:
                unnumbered += in_order and not match["position"]
                pieces.append(Piece(*match.span(), (int(match["position"] or unnumbered), match["format"])))
        return pieces


class NamedPlaceholders(Check):
    id = "named_placeholders"
    flag = "placeholders"
    message = "The translation lacks the placeholder “{}”."
    signs = ("{", "%", "$", "__", "&")

    def find(self, pair: Pair) -> Reason | None:
        source, mt = pair
        sent, got = self._pieces(source, mt), self._pieces(mt, source)
        return self.compare(pair, sent, got, counted=not has_branches(pair))

    def _pieces(self, text: Text, other: Text) -> list[Piece]:
        """The sign of `%{rate}` or `${price}` is no part of it where the other text has one after it."""
        found = [match for match in placeholders_of(text, other) if not match["format"]]
        signed = {
            sign + match[0]
            for match in (other.read(_matches) if found else ())
            for sign in other.plain[match.end() : match.end() + 2].strip()[:1]
        }
        return [Piece(*m.span(), _FREE_SPACE.sub("", m[0][m[0] in signed :])) for m in found]


class Addresses(Check):
    id = "addresses"
    flag = "placeholders"
    message = "The translation lacks the address “{}”."
    signs = ("@", "://", "www.")

    def find(self, pair: Pair) -> Reason | None:
        return self.compare(pair, pair.source.read(addresses_of), pair.mt.read(addresses_of), counted=False)


class BrokenReference(Check):
    id = "broken_reference"
    flag = "placeholders"
    message = "A space has broken the character reference “{}”."
    signs = ("&",)

    def find(self, pair: Pair) -> Reason | None:
        broken = _BROKEN.search(pair.mt.plain)
        return self.at(pair.mt, *broken.span()) if broken and not _BROKEN.search(pair.source.plain) else None
