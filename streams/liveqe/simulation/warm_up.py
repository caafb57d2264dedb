"""Loads, or on a first run compiles, the kernels that a server needs, so that no event waits for that."""

from msgspec.structs import replace

from liveqe.engine.engine import Engine
from liveqe.engine.names import editor_of
from liveqe.glossary.entries import Entry, Glossary
from liveqe.online.memory.aligner import read_alignment
from liveqe.online.memory.table import new_table
from liveqe.simulation.sample import sample
from liveqe.text.tokens import tokenize


def warm_up() -> None:
    engine = Engine()
    for row in sample(30):
        engine.learn(replace(row, seconds=9.0))
    engine.learn(replace(row, post_edit="Anders.", shown="Anders"))
    engine.set_glossary(None, None, Glossary([Entry({"en": ["wait"], "de": ["warten"]})]))
    engine.score(
        replace(row.segment(), source="Wait 10 s.", mt="10 Sekunden warten.", pseudo_reference="10 s.")
    )
    engine.forget(editor_of(None, row.user))
    read_alignment(new_table(1), tokenize("not"), tokenize("nicht"))  # only a doubtful negation needs it
