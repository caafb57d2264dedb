"""Loads, or on a first run compiles, the kernels that a server needs, so that no event waits for that."""

from msgspec.structs import replace

from liveqe.engine.engine import Engine
from liveqe.engine.names import editor_of
from liveqe.simulation.sample import sample


def warm_up() -> None:
    engine = Engine()
    for row in sample(30):
        engine.learn(replace(row, seconds=9.0))
    engine.learn(replace(row, post_edit="Anders.", shown="Anders"))
    engine.score(
        replace(row.segment(), source="Wait 10 s.", mt="10 Sekunden warten.", pseudo_reference="10 s.")
    )
    engine.forget(editor_of(None, row.user))
