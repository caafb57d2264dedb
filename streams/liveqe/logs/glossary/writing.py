"""Writes proposed terms as a glossary that the readers read back. The evidence goes beside each entry."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from lxml import etree
lazy import xlsxwriter

from liveqe.errors import InvalidInput
from liveqe.glossary.proposals import Proposal
from liveqe.logs.cat.xml import LANG
from liveqe.logs.glossary.table import FORMULA_STARTS

_TBX = "urn:iso:std:iso:30042:ed-2"


def check_suffix(suffix: str) -> None:
    if suffix.lower() not in _WRITERS:
        raise InvalidInput(f"proposed terms are written as {', '.join(_WRITERS)}, and not as {suffix!r}")


def write_proposals(file: IO[bytes], suffix: str, proposals: Iterable[Proposal]) -> None:
    """The best attested come first. `suffix` names the format."""
    check_suffix(suffix)
    _WRITERS[suffix.lower()](
        file, sorted(proposals, key=lambda each: (each.tenant or "", -each.made, each.source))
    )


def _table(proposals: Sequence[Proposal]) -> Iterator[list[str | int]]:
    tags = list(dict.fromkeys(tag for each in proposals for tag in (each.source_lang, each.target_lang)))
    tenants = any(each.tenant for each in proposals)
    yield [*tags, "instead of", "times changed", "times seen", "editors", *["tenant"] * tenants]
    for each in proposals:
        terms = {each.source_lang: each.source, each.target_lang: each.target}
        evidence: list[str | int] = [each.mt, each.made, each.seen, each.editors]
        yield [*(terms.get(tag, "") for tag in tags), *evidence, *[each.tenant or ""] * tenants]


def _write_csv(file: IO[bytes], proposals: Sequence[Proposal]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if str(cell).startswith(FORMULA_STARTS) else cell for cell in row]
        for row in _table(proposals)
    )
    file.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark


def _write_xlsx(file: IO[bytes], proposals: Sequence[Proposal]) -> None:
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("Proposed terms")
        for number, row in enumerate(_table(proposals)):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofit()


def _write_tbx(file: IO[bytes], proposals: Sequence[Proposal]) -> None:
    def add(parent: etree._Element, *names: str, text: str | None = None) -> etree._Element:
        for name in names:
            parent = etree.SubElement(parent, f"{{{_TBX}}}{name}")
        parent.text = text and "".join(filter(str.isprintable, text))
        return parent

    root = etree.Element(f"{{{_TBX}}}tbx", {"type": "TBX-Basic", "style": "dca", LANG: "en"}, {None: _TBX})
    add(root, "tbxHeader", "fileDesc", "sourceDesc", "p", text="Terms proposed by liveqe")
    body = add(root, "text", "body")
    for number, each in enumerate(proposals, 1):
        concept = add(body, "conceptEntry")
        concept.set("id", f"c{number}")
        note = f"{each.editors} editor(s) changed “{each.mt}” to this {each.made} of {each.seen} times."
        add(concept, "note", text=note + (f" Tenant: {each.tenant}" if each.tenant else ""))
        for tag, term in ((each.source_lang, each.source), (each.target_lang, each.target)):
            section = add(concept, "langSec")
            section.set(LANG, tag)
            add(section, "termSec", "term", text=term)
    file.write(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))


_WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx, ".tbx": _write_tbx}
