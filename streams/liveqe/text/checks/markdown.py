"""Markdown's links, emphasis and code, which one space or a full-width bracket breaks."""

import re
from typing import ClassVar

from liveqe.events import Reason
from liveqe.text.checks.base import Check, Pair, Piece, Text
from liveqe.text.checks.icu import has_branches


class _MarkdownCheck(Check):
    """The groups of `pattern` are what must stay the same."""

    flag = "tags"
    pattern: ClassVar[re.Pattern[str]]

    def find(self, pair: Pair) -> Reason | None:
        sent = self.pieces(pair.source)
        return self.compare(pair, sent, self.pieces(pair.mt), not has_branches(pair)) if sent else None

    def pieces(self, text: Text) -> list[Piece]:
        return [Piece(*match.span(), match.groups()) for match in self.pattern.finditer(text.plain)]


class MarkdownLinks(_MarkdownCheck):
    id = "markdown_links"
    message = "The link “{}” is broken, changed or missing in the translation."
    signs = ("](", "][")
    pattern = re.compile(
        r"""(?:(?<![\w!])(!))?\[(?:[^\[\]]++\](?:\(([^\s()\[]++)(?:\ "[^"\[]*+")?(?=[()])|\[([\w-]++)\])
        | \]\(([^\s()\[]++))""",
        re.VERBOSE,
    )


class MarkdownEmphasis(_MarkdownCheck):
    id = "markdown_emphasis"
    message = "The emphasis of “{}” is broken or missing in the translation."
    signs = ("**", "~~")
    pattern = re.compile(r"(\*\*|~~)(?!\s)[^*~]++(?<!\s)\1")


class MarkdownCode(_MarkdownCheck):
    id = "markdown_code"
    message = "The code {} is changed or missing in the translation."
    signs = ("`",)
    pattern = re.compile(r"(?<![`A-Za-z])`([^`\s][^`\n]*+)`(?!`)")
