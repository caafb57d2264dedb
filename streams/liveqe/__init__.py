"""Machine translation quality estimation that learns from every post-edit."""

from liveqe.errors import InvalidInput, LiveqeError
from liveqe.events import Label, PostEdit, Prediction, Segment
lazy from liveqe.engine.engine import Engine
lazy from liveqe.labels.ter import ter

__all__ = ["Engine", "InvalidInput", "Label", "LiveqeError", "PostEdit", "Prediction", "Segment", "ter"]
