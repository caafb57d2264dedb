"""Short ways to write events."""

import msgspec

from liveqe.events import PostEdit, Segment
from liveqe.simulation.sample import sample

SOURCE, MT, FIXED = "Save the file now.", "Speichern Sie die Akte jetzt.", "Speichern Sie die Datei jetzt."
_IDENTITY = {"segment_id": "1", "source_lang": "en", "target_lang": "de"}


def segment(**fields):
    return Segment(**_IDENTITY | {"source": SOURCE, "mt": MT} | fields)


def post_edit(text=FIXED, **fields):
    return PostEdit(**_IDENTITY | {"user": "a", "post_edit": text} | fields)


def changed(record, **fields):
    return msgspec.structs.replace(record, **fields)


def rows(count, seed=0, **fields):
    """Simulated log rows."""
    return [changed(row, **fields) for row in sample(count, seed)]


def reply(row):
    """A row's post-edit without its segment."""
    return changed(row, source=None, mt=None)


def write_log(path, events):
    path.write_bytes(msgspec.json.Encoder().encode_lines(events))
    return path
