"""The translation candidate that XLIFF gets: the suggestion, or else the MT, with the predicted quality."""

import re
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


def target(mark: Mark, unit: Markup) -> str | None:
    return content(mark.segment.mt if mark.prediction.suggested is None else mark.prediction.suggested, unit)


def content(text: str, unit: Markup) -> str | None:
    """As XML, with the unit's own inline codes. None if they would not nest, or hold a sub-flow."""
    if "<" not in text:
        return escaped(text)
    codes, parts, opened, done = _codes(unit), list[str](), list[tuple[str, str]](), 0
    for tag in TAG.finditer(text):
        if opened and tag[0] == opened[-1][0]:
            xml = opened.pop()[1]
        elif tag[0] in codes:
            xml, name, closing = codes[tag[0]]
            if closing:
                opened.append((f"</{name}>", closing))
        elif any(
            tag[0][:-1] + "/>" == known or tag[0] == f"</{name}>" for known, (_, name, _) in codes.items()
        ):
            return None
        else:
            continue  # text that only looks like a tag
        parts += escaped(text[done : tag.start()]), xml
        done = tag.end()
    return None if opened else "".join(parts) + escaped(text[done:])


def _codes(unit: Markup) -> dict[str, tuple[str, str, str]]:
    """By how the reader spells a code: its XML, its name, and the tag that closes it if it is a pair."""
    found = {}
    for code in _CODE.finditer(unit.masked):
        name, values = code["name"], attributes(code)
        spelled = f'<{name} id="{escape(values.get("id") or values.get("startRef", ""))}"'
        if name in ("g", "pc"):
            xml = f"<{code['tag']}{code['attributes']}>"
            found[f"{spelled}>"] = _REFERENCE.sub("", xml), name, f"</{code['tag']}>"
        else:
            xml = unit.text[code.end("attributes") : unit.element(code.start()).end()]
            found[f"{spelled}/>"] = f"<{code['tag']}{_REFERENCE.sub('', code['attributes'])}{xml}", name, ""
    return found
