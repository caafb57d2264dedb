"""Loads a Hugging Face model by name, or from a folder."""

from pathlib import Path
from typing import Any

import torch
import transformers

from liveqe.errors import InvalidInput
from liveqe.trained.hardware import DEVICE

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load(kind: Any, name: str | Path) -> tuple[Any, Any]:
    """The model, in single precision with dropout off, and its tokeniser."""
    if str(name).startswith((".", "/")) and not Path(name).is_dir():
        raise InvalidInput(f"the model {name} cannot be loaded: there is no such folder")
    try:
        model = kind.from_pretrained(
            name, dtype=torch.float32, use_safetensors=isinstance(name, Path) or None
        )
        return model.to(DEVICE).eval(), transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise InvalidInput(f"the model {name} cannot be loaded: {str(error).splitlines()[0]}") from error
