"""Machine translation quality estimation that learns from every post-edit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from liveqe.errors import InvalidInput, LiveqeError
from liveqe.events import Label, PostEdit, Prediction, Segment

if TYPE_CHECKING:
    from liveqe.engine.engine import Engine
    from liveqe.labels.ter import ter

__all__ = ["Engine", "InvalidInput", "Label", "LiveqeError", "PostEdit", "Prediction", "Segment", "ter"]
_COMPILED = {"Engine": "liveqe.engine.engine", "ter": "liveqe.labels.ter"}


def __getattr__(name: str) -> Any:
    """What needs numba loads on first use."""
    if name not in _COMPILED:
        raise AttributeError(name)
    return getattr(import_module(_COMPILED[name]), name)
