"""The translation candidate that XLIFF gets: the suggestion, or else the MT, with the predicted quality."""

import re
from functools import cached_property
from html import escape

from liveqe.logs.inline import TAG
from liveqe.logs.marks import Mark
from liveqe.logs.markup import ATTRIBUTES, Markup, attributes, escaped

_CODE = re.compile(
    rf"<(?P<tag>(?:[\w.-]++:)?(?P<name>g|x|bx|ex|ph|bpt|ept|it|pc|sc|ec))(?=[\s/>])(?P<attributes>{ATTRIBUTES})/?>"
)
_REFERENCE = re.compile(r"""\s(?:dataRef\w*|subFlows\w*|copyOf)\s*=\s*(?:"[^"]*"|'[^']*')""")


def quality(mark: Mark) -> int:
    """From 0 to 100."""
    return max(0, round(100 * (1 - mark.prediction.hter)))


class Candidates:
    """Writes texts as XML, with a unit's own inline codes."""

    def __init__(self, unit: Markup) -> None:
        self._unit = unit

    def target(self, mark: Mark) -> str | None:
        return self.content(
            mark.segment.mt if mark.prediction.suggested is None else mark.prediction.suggested
        )

    def content(self, text: str) -> str | None:
        """None if the codes would not nest, or hold a sub-flow."""
        if "<" not in text:
            return escaped(text)
        parts, opened, done = list[str](), list[tuple[str, str]](), 0
        for tag in TAG.finditer(text):
            if opened and tag[0] == opened[-1][0]:
                xml = opened.pop()[1]
            elif tag[0] not in self._codes:
                continue  # text that only looks like a tag
            elif (code := self._codes[tag[0]]) is None:
                return None
            else:
                xml, *closing = code
                if closing:
                    opened.append((closing[0], closing[1]))
            parts += escaped(text[done : tag.start()]), xml
            done = tag.end()
        return None if opened else "".join(parts) + escaped(text[done:])

    @cached_property
    def _codes(self) -> dict[str, tuple[str, ...] | None]:
        """By how the reader spells a code: its XML and, for a pair, its end as spelled and as XML."""
        unit, found = self._unit, dict[str, tuple[str, ...] | None]()
        for code in _CODE.finditer(unit.masked):
            name, values = code["name"], attributes(code)
            spelled = f'<{name} id="{escape(values.get("id") or values.get("startRef", ""))}"'
            start, found[f"</{name}>"] = f"<{code['tag']}{_REFERENCE.sub('', code['attributes'])}", None
            if name in ("g", "pc"):
                found.setdefault(f"{spelled}>", (f"{start}>", f"</{name}>", f"</{code['tag']}>"))
            else:
                rest = unit.text[code.end("attributes") : unit.element(code.start()).end()]
                found.setdefault(f"{spelled}/>", (start + rest,))
        return found
