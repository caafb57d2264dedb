"""TBX of 2008 (`martif`) and of 2019 (`tbx`), whose data categories are attributes or tags."""

from collections.abc import Iterator
from pathlib import Path

from liveqe.errors import InvalidInput
from liveqe.glossary.entries import Entry
from liveqe.logs.cat.xml import LANG, Element, elements, local
from liveqe.logs.glossary.terms import KEEP, NO, YES, Status, entry_of, letters, status_of
from liveqe.text.languages import language

_STATUSES = {"administrativestatus", "normativeauthorization", "usagestatus", "termstatus", "status"}
_TRANSLATABLE = {"translatable", "translationneeded", "translationnote"}
_KEEP = set(KEEP.split("|"))


def entries_in_tbx(path: Path) -> Iterator[Entry]:
    is_tbx = False
    for element in elements(path, "termEntry", "conceptEntry", "martifHeader", "tbxHeader"):
        is_tbx = True
        try:
            entry = entry_of(_terms(element), "keep" in _statuses(element))
        except InvalidInput as error:
            raise error.at(f"{path}, line {element.sourceline}") from None
        if entry:
            yield entry
    if not is_tbx:
        raise InvalidInput(f"{path} is XML, but not TBX: it has no termEntry or conceptEntry")


def _terms(concept: Element) -> Iterator[tuple[str, str, Status]]:
    for section in concept.iter("{*}langSet", "{*}langSec"):
        language(tag := section.get(LANG) or section.get("lang", ""))
        for term in section.iter("{*}term"):
            said = _statuses(term.getparent())
            status: Status = (
                "forbidden" if "forbidden" in said else "preferred" if "preferred" in said else "allowed"
            )
            yield tag, "".join(term.itertext()), status


def _statuses(element: Element) -> set[Status]:
    found: set[Status] = set()
    for note in element.iterdescendants():
        name, value = letters(note.get("type") or local(note.tag)), note.text or ""
        if name in _STATUSES:
            found.add(status_of(value))
        elif name in ("forbidden", "preferred") and letters(value) in YES:
            found.add(status_of(name))
        elif (name in _KEEP and letters(value) in YES) or (
            name in _TRANSLATABLE and letters(value) in NO - {""}
        ):
            found.add("keep")
    return found
