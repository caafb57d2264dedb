"""Parts of speech, dependencies and word vectors, from a spaCy pipeline."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
lazy import spacy
lazy from spacy.tokens import Doc

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.text.scanner import SHAPE, SUFFIX
from liveqe.trained.model import extras
from liveqe.trained.samples import Text

TAG, RELATION, HEAD = range(3)
NO_HEAD = -1


@cache
def _pipeline(name: str) -> Any:
    try:
        with extras():
            return spacy.load(name, exclude=["ner", "lemmatizer", "morphologizer"])
    except OSError as error:
        raise InvalidInput(f"the spaCy pipeline {name} is not installed") from error


def parse(texts: Sequence[Text], name: str | None) -> list[Array]:
    """A row for each word. With no pipeline, its shape and ending stand in for its part of speech."""
    if not name:
        return [_guessed(text.tokens) for text in texts]
    pipeline, new = _pipeline(name), [text for text in texts if name not in text.parses]

    documents = pipeline.pipe((Doc(pipeline.vocab, text.words) for text in new), batch_size=128)
    for text, document in zip(new, documents, strict=True):
        text.parses[name] = rows = document.to_array(["TAG", "DEP", "HEAD"]).view(np.int64)
        rows[:, HEAD] = np.where(rows[:, HEAD], rows[:, HEAD] + np.arange(len(rows)), NO_HEAD)
    return [text.parses[name] for text in texts]


def _guessed(tokens: Array) -> Array:
    rows = np.full((len(tokens), 3), NO_HEAD)
    rows[:, TAG] = tokens[:, SUFFIX] ^ tokens[:, SHAPE]
    return rows


def word_vectors(words: Sequence[str], name: str | None, size: int) -> Array:
    """The main components of the pipeline's vectors, at unit variance. They are 0 where it has none."""
    vectors = np.zeros((len(words), size), np.float32)
    if name and _pipeline(name).vocab.vectors_length >= size and len(words) >= size:
        known = np.array([_pipeline(name).vocab.get_vector(word) for word in words])
        known /= np.linalg.norm(known, axis=1, keepdims=True) + 1e-9
        vectors[:] = known @ np.linalg.svd(known - known.mean(0), full_matrices=False)[2][:size].T
        vectors /= vectors.std() + 1e-9
    return vectors
