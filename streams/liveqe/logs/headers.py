"""Finds the field that each column holds."""

import re
from collections.abc import Sequence

from liveqe.errors import InvalidInput
from liveqe.logs.reading import Reading

# Without case, spaces and punctuation. Each field's own name fits too.
_SPELLINGS = {
    "segment_id": "id segid unitid tuid segmentno segmentnumber key",
    "source": "src sourcetext sourcesegment sourcesentence original originaltext",
    "mt": "machinetranslation mtoutput mttext mtsegment rawmt mtsuggestion hypothesis hyp pretranslation",
    "post_edit": "pe postedited posteditedtext postedittext postedition postediting "
    "posteditedmt petext edited final finaltranslation finaltarget",
    "user": "userid username editor editorid posteditor translator translatorid linguist",
    "domain": "subject vertical",
    "source_lang": "srclang sourcelanguage srclanguage sourcelocale",
    "target_lang": "tgtlang trglang targetlanguage tgtlanguage targetlocale",
    "pair": "languagepair langpair lp",
    "document": "doc docid documentid file filename",
    "engine": "mtengine mtsystem",
    "seconds": "editingtime edittime petime timespent duration editingseconds timeseconds",
    "timestamp": "date datetime modifiedat confirmedat deliveredat editedat",
    "segment_timestamp": "translatedat mttimestamp",
    "reviewed": "confirmed",
    "tenant": "",
    "origin": "",
    "pseudo_reference": "",
    "revision": "",
}
_TARGET = ("target", "tgt", "trg", "targettext", "targetsegment", "translation")
_FIELD_OF = {
    word: field for field, words in _SPELLINGS.items() for word in [field.replace("_", ""), *words.split()]
}


def _plain(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold()


def _bare(header: str) -> str:
    """Less a language in brackets, as in `Source (en-US)`."""
    return _plain(re.sub(r"[(\[](?!ms|min)\w{1,3}([-_]\w+)*[)\]]\s*$", "", header))


def column_option(text: str) -> tuple[str, str]:
    """The field and the header in `FIELD=HEADER`."""
    field, _, header = (part.strip() for part in text.partition("="))
    if header and _plain(field) in _TARGET:
        return "target", header
    if not header or _plain(field) not in _FIELD_OF:
        raise InvalidInput(f"--column takes FIELD=HEADER, where FIELD is one of {', '.join(_SPELLINGS)}")
    return _FIELD_OF[_plain(field)], header


def fields_in(headers: Sequence[str], reading: Reading) -> dict[str, list[int]]:
    """The places of the columns that fit each field best.

    A `target` is the post-edit if there is an MT, or if this is a memory. Otherwise it is the MT.
    """
    columns = reading.columns
    named = {_plain(header) or header: field for field, header in columns.items()}
    found: dict[str, dict[int, list[int]]] = {}
    for place, header in enumerate(headers):
        word = _bare(header)
        if field := named.get(_plain(header) or header):
            rank = 0
        else:
            field = "target" if word in _TARGET else _FIELD_OF.get(word)
            rank = 1 if word == _plain(field or "") else 2
        if field and (rank == 0 or field not in columns):
            found.setdefault(field, {}).setdefault(rank, []).append(place)
    best = {field: ranks[min(ranks)] for field, ranks in found.items()}
    if "target" in best:
        best.setdefault(
            "post_edit" if "mt" in best or reading.purpose == "memory" else "mt", best.pop("target")
        )
    return best
