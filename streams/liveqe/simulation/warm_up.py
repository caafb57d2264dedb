"""Loads, or on a first run compiles, the kernels that a server needs, so that no event waits for that."""

import msgspec

from liveqe.engine.engine import Engine
from liveqe.engine.names import editor_of
from liveqe.simulation.sample import sample


def warm_up() -> None:
    engine = Engine()
    for row in sample(30):
        engine.learn(row)
    engine.learn(msgspec.structs.replace(row, post_edit="Anders."))
    engine.forget(editor_of(None, row.user))
