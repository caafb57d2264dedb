"""Source-word tags."""

import numpy as np
import pytest

from liveqe.engine.engine import Engine
from liveqe.online.heads.sources import source_tags
from liveqe.simulation.replay import replay
from liveqe.text.tokens import tokenize
from tests.support.events import FIXED, rows, segment


@pytest.mark.parametrize(
    ("mt", "bad"),
    [
        ("das rote Auto hält", [0, 0, 0, 0]),
        ("das blaue Auto hält", [0, 1, 0, 0]),
        ("das Auto hält", [0, 1, 0, 0]),
        ("das rote Auto hält jetzt", [0, 0, 0, 0]),
        ("", [1, 1, 1, 1]),
    ],
)
def test_a_source_word_is_bad_if_the_mt_lacks_its_translation(mt, bad):
    tags = source_tags(4, tokenize(mt), tokenize("das rote Auto hält"), np.eye(4, dtype=np.float32))
    assert tags[:-1, 0].tolist() == bad


@pytest.fixture(scope="module")
def engine():
    engine = Engine()
    list(replay(engine, rows(900)))
    return engine


def worst(engine, **fields):
    words = engine.score(segment(user="thorough", domain="software", **fields)).source_words
    return max(words, key=lambda word: word.p_bad)


def test_the_mistranslated_or_lost_word_is_named(engine):
    assert (worst(engine).text, worst(engine).tag) == ("file", "BAD")
    assert worst(engine, source="Save the file again.", mt="Speichern Sie die Datei.").text == "again"
    assert worst(engine, mt=FIXED).p_bad < worst(engine).p_bad / 2


@pytest.mark.parametrize("source", ["", "Save 😀 <b>it</b>.", "文件 " * 300])
@pytest.mark.parametrize("mt", ["", FIXED])
def test_each_token_has_its_span_and_a_probability(engine, source, mt):
    words = engine.score(segment(source=source, mt=mt)).source_words
    assert len(words) == len(tokenize(source))
    assert all(source[word.start : word.end] == word.text and 0 <= word.p_bad <= 1 for word in words)
