"""A real spaCy pipeline, trained here on two sentences."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from liveqe.errors import InvalidInput
from liveqe.logs.reading import Reading
from liveqe.trained.annotation.syntax import HEAD, NO_HEAD, RELATION, TAG, parse, word_vectors
from liveqe.trained.data import read_data
from liveqe.trained.model import Model, evaluate
from liveqe.trained.samples import Text
from liveqe.trained.training import train
from tests.support.jobs import with_options

TREES = {
    "Öffnen Sie die Datei": (["V", "PRON", "DET", "N"], ["ROOT", "sb", "nk", "oa"], [0, 0, 3, 0]),
    "Das Fenster schließen": (["DET", "N", "V"], ["nk", "oa", "ROOT"], [1, 2, 2]),
}


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    spacy.util.fix_random_seed(0)
    nlp, rng = spacy.blank("de"), np.random.default_rng(0)
    nlp.add_pipe("tagger")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    examples = [
        Example.from_dict(Doc(nlp.vocab, text.split()), {"tags": tags, "deps": relations, "heads": heads})
        for text, (tags, relations, heads) in TREES.items()
    ]
    optimiser = nlp.initialize(lambda: examples)
    for _ in range(40):
        nlp.update(examples, sgd=optimiser)
    for word in " ".join(TREES).split():
        nlp.vocab.set_vector(word, rng.normal(size=70).astype(np.float32))
    nlp.to_disk(folder := tmp_path_factory.mktemp("spacy"))
    return str(folder)


def test_the_parse_is_the_pipeline_s_tree(pipeline):
    texts = [Text.of(text, False) for text in (*TREES, "")]
    *parses, empty = parse(texts, pipeline)
    assert empty.shape == (0, 3)
    for rows, (tags, relations, heads) in zip(parses, TREES.values(), strict=True):
        names = spacy.strings.StringStore([*tags, *relations])
        assert rows[:, [TAG, RELATION]].view(np.uint64).T.tolist() == [
            [names[name] for name in column] for column in (tags, relations)
        ]
        assert rows[:, HEAD].tolist() == [NO_HEAD if head == j else head for j, head in enumerate(heads)]


def test_only_words_that_the_pipeline_knows_have_a_vector(pipeline):
    vectors = word_vectors(["Datei", "unbekannt", "Fenster", "die"], pipeline, 3)
    assert vectors.any(axis=1).tolist() == [True, False, True, True]


def test_a_model_trains_and_serves_with_a_pipeline(pipeline, job, logs, tmp_path):
    train("stacked", with_options(job, tmp_path, epochs=4, target_spacy=pipeline))
    unseen = read_data([logs["test"]], Reading()).rows
    assert evaluate(Model(tmp_path).predict(unseen), unseen)["mcc"] > 0.6
    assert all(pipeline in row.mt.parses for row in unseen)


def test_a_missing_pipeline_is_named():
    with pytest.raises(InvalidInput, match="xx_absent is not installed"):
        parse([Text.of("Datei", False)], "xx_absent")
