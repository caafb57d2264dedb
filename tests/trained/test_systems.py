import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch
import transformers

from liveqe.errors import InvalidInput
from liveqe.logs.reading import Reading
from liveqe.trained.annotation.annotator import SIGNALS, Annotator
from liveqe.trained.ape.round_trip import like_real
from liveqe.trained.data import read_data
from liveqe.trained.encoder.quantised import quantise
from liveqe.trained.linear.tagger import Tagger
from liveqe.trained.model import Model, evaluate
from liveqe.trained.neural.rates import NO_RATES, RATES, learn_rates
from liveqe.trained.samples import Sample, Text
from liveqe.trained.stacked.system import MEMORY_KEY
from liveqe.trained.training import train
from tests.support.events import rows
from tests.support.jobs import with_options
from tests.support.processes import liveqe

MEMBERS = {"full": ".", "stacked": "stacked", "neural": "stacked/neural", "encoder": "encoder", "ape": "ape"}


@pytest.fixture(scope="module")
def models(job):
    train("full", with_options(job, job.folder / "full", epochs=25))
    found = {name: Model(job.folder / "full" / path) for name, path in MEMBERS.items()}
    return found | {"linear": train("linear", with_options(job, job.folder / "linear"))}


@pytest.mark.parametrize("name", ["linear", *MEMBERS])
def test_each_system_learns(models, logs, name):
    unseen = read_data([logs["test"]], Reading()).rows
    found = evaluate(models[name].predict(unseen), unseen)
    assert (found["mcc"] > 0.6, found["pearson"] > 0.6) == (True, True), found


@pytest.mark.parametrize("name", ["linear", *MEMBERS])
def test_every_word_of_any_segment_gets_a_score(models, name):
    texts = [
        ("", ""),
        ("Open", ""),
        ("", "文 😀 <s> </s>"),
        ("Open the file . " * 150, "Öffnen Sie die Akte . " * 120),
    ]
    samples = [Sample(*(Text.of(text, False) for text in pair)) for pair in texts]
    for sample, verdicts in zip(samples, models[name].predict(samples), strict=True):
        assert len(verdicts.p_bad) == len(sample.mt)
        assert all(0 <= p <= 1 for p in (*verdicts.p_bad, verdicts.hter))


def test_eight_bits_stay_close_to_the_float_encoder_in_any_batch(models, job):
    encoder = transformers.AutoModel.from_pretrained(job.folder / "full/encoder")
    ids = torch.arange(4, 64).reshape(3, 20)
    with torch.no_grad():
        exact = encoder(ids).last_hidden_state
        rough = quantise(encoder)(ids).last_hidden_state
        assert 0 < (rough - exact).std() < 0.03 * exact.std()
        assert torch.allclose(encoder(ids[:1]).last_hidden_state, rough[:1], atol=0.01)


@pytest.mark.parametrize("name", ["encoder", "neural", "ape"])
def test_bfloat16_and_float32_give_like_scores(models, job, monkeypatch, name):
    """A processor without bfloat16 emulates it."""

    def scores(bf16):
        for module in ("hardware", "encoder.system", "ape.translator"):
            monkeypatch.setattr(f"liveqe.trained.{module}.BF16", bf16)
        monkeypatch.setattr("liveqe.trained.encoder.system.INT8", False)
        model = Model(job.folder / "full" / MEMBERS[name])
        return np.concatenate([each.p_bad for each in model.predict(job.dev[:20])])

    assert np.abs(scores(True) - scores(False)).mean() < 0.02


def test_models_of_format_1_open_with_their_scores(models, job, tmp_path):
    """Format 1 has one voter in `ape`, and in `neural` one target and no rates."""
    for name in ("ape", "neural"):
        shutil.copytree(job.folder / "full" / MEMBERS[name], tmp_path / name)
        card = tmp_path / name / "model.json"
        card.write_text(json.dumps(json.loads(card.read_text()) | {"format": 1}))
    ape = models["ape"].system
    (tmp_path / "ape/weights.json").write_text(json.dumps(ape.voters[0]))
    old, single = Model(tmp_path / "ape").system.score(job.dev), ape.vote(job.dev, ape.voters[0])
    assert [(each.words.tolist(), each.hter) for each in old] == [(v.words.tolist(), v.hter) for v in single]

    safetensors.numpy.save_file(NO_RATES._asdict(), tmp_path / "neural/rates.safetensors")
    expected = Model(tmp_path / "neural").system.score(job.dev)
    (tmp_path / "neural/rates.safetensors").unlink()
    with pytest.raises(InvalidInput, match="damaged"):
        Model(tmp_path / "neural")
    for path in (tmp_path / "neural").glob("fold-*"):
        weights = safetensors.numpy.load(path.read_bytes())
        weights["first.0.weight"] = weights["first.0.weight"][:, :-RATES].copy()
        weights |= {name: weights[name][:1] for name in ("last.1.weight", "last.1.bias")}
        safetensors.numpy.save_file(weights, path)
    for old, new in zip(Model(tmp_path / "neural").system.score(job.dev), expected, strict=True):
        assert np.allclose(old.words, new.words, atol=1e-4)


def test_stacked_needs_its_memory_from_format_4_on(models, job, tmp_path):
    """An older model has neither the memory nor weights for it."""
    shutil.copytree(job.folder / "full/stacked", tmp_path, dirs_exist_ok=True)
    keys, weights = Tagger.load(tmp_path)
    older = ~np.isin(keys, (MEMORY_KEY, MEMORY_KEY + 1))
    Tagger(keys, weights * older[:, None]).save(tmp_path)
    expected = Model(tmp_path).system.score(job.dev)
    (tmp_path / "memory.msgpack").unlink()
    with pytest.raises(InvalidInput, match="damaged"):
        Model(tmp_path)
    Tagger(keys[older], weights[older]).save(tmp_path)
    for old, new in zip(Model(tmp_path).system.score(job.dev), expected, strict=True):
        assert np.array_equal(old.words, new.words)


def test_a_training_row_s_rates_come_from_the_other_folds_alone(job):
    annotated, rng = Annotator.of(job.train, job).annotate(job.dev), np.random.default_rng(0)
    targets, folds = [rng.integers(0, 2, (len(row.mt), 4)) for row in job.dev], [n % 3 for n in range(80)]
    others = [n for n in range(80) if folds[n]]
    without, _ = learn_rates(*([part[n] for n in others] for part in (annotated, targets, folds)))
    _, unseen = learn_rates(annotated, targets, folds)
    for n in range(0, 80, 3):
        assert np.abs(unseen[n]).max() > 0.3
        assert np.allclose(unseen[n], without.read(annotated[n]), atol=0.1)  # the means differ a little


def test_linear_keeps_its_most_frequent_features(job, logs, tmp_path, monkeypatch):
    monkeypatch.setattr("liveqe.trained.linear.shelf.MAX_FEATURES", 1_000)
    model, unseen = train("linear", with_options(job, tmp_path)), read_data([logs["test"]], Reading()).rows
    assert 500 < len(Tagger.load(tmp_path).keys) <= 1_000 + SIGNALS
    assert evaluate(model.predict(unseen), unseen)["mcc"] > 0.6


def test_with_many_rows_linear_tries_its_grid_briefly_and_learns_in_parts(job, logs, tmp_path, monkeypatch):
    monkeypatch.setattr("liveqe.trained.linear.tagger.TRIAL_STEPS", 2 * len(job.train))
    monkeypatch.setattr("liveqe.trained.annotation.annotator.PART_ROWS", 20)
    lengths = []

    def counting(steps, doing):
        lengths.append(len(steps))
        return steps

    model = train("linear", replace(with_options(job, tmp_path, epochs=5), track=counting))
    unseen = read_data([logs["test"]], Reading()).rows
    assert lengths[1:] == [2, 2, 2, 2, 5]
    assert evaluate(model.predict(unseen), unseen)["mcc"] > 0.6


def test_a_model_holds_only_data_and_no_pickle(models, job):
    suffixes = {path.suffix for path in job.folder.rglob("*") if path.is_file()}
    assert suffixes == {".json", ".safetensors", ".msgpack"}


def test_an_interrupted_training_ends_with_the_same_weights(job, tmp_path):
    taken = []

    def interrupting(steps, doing):
        for step in steps:
            taken.append(step)
            if len(taken) == 111:
                raise KeyboardInterrupt
            yield step

    train("encoder", with_options(job, tmp_path / "whole", epochs=12))
    resumed = replace(with_options(job, tmp_path / "resumed", epochs=12), track=interrupting)
    with pytest.raises(KeyboardInterrupt):
        train("encoder", resumed)
    with pytest.raises(InvalidInput, match="another training"):
        train("encoder", with_options(job, tmp_path / "resumed", epochs=12, seed=1))
    train("encoder", resumed)
    assert taken[110:112] == [110, 100]
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("whole", "resumed")}) == 1


def test_the_round_trip_adds_training_data(job, tmp_path, caplog):
    (tmp_path / "text").write_text("\n".join(row.post_edit for row in rows(100, seed=5)), "utf-8")
    with caplog.at_level("INFO", "liveqe"):
        train("ape", with_options(job, tmp_path / "ape", epochs=20, monolingual=str(tmp_path / "text")))
    (kept,) = (record.args for record in caplog.records if "round-trip triples" in record.msg)
    assert 0 < kept[0] < kept[1] == 100


def test_round_trip_triples_are_filtered_to_the_real_ter():
    same, other = (["s"], ["a", "b"], ["a", "b"]), (["s"], ["x", "y"], ["a", "b"])
    kept = like_real([same] * 50 + [other] * 50, [same] * 9 + [other], np.random.default_rng(0))
    assert (kept.count(same), kept.count(other)) == (45, 5)


def test_a_newer_or_damaged_model_is_refused(job, tmp_path):
    train("linear", with_options(job, tmp_path, epochs=1))
    (tmp_path / "linear.safetensors").write_bytes(b"cut")
    with pytest.raises(InvalidInput, match="damaged"):
        Model(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": 5}))
    with pytest.raises(InvalidInput, match="format 5"):
        Model(tmp_path)


def test_linear_needs_no_torch_and_the_rest_say_what_to_install(logs, tmp_path):
    def without_extras(*arguments):
        code = (
            "import sys, liveqe_services.cli as cli\n"
            "class Absent:\n"
            "    def find_spec(name, *_):\n"
            "        if name in ('torch', 'transformers', 'spacy'): raise ModuleNotFoundError(name=name)\n"
            "sys.meta_path.insert(0, Absent); cli.main()"
        )
        data = "--train", logs["train"], "--dev", logs["dev"], "--out", tmp_path
        return subprocess.run(
            [sys.executable, "-c", code, "train", *arguments, *data], capture_output=True, text=True
        )

    assert "[train]" in without_extras("neural").stderr
    assert "[syntax]" in without_extras("linear", "--target-spacy", "de_core_news_md").stderr
    assert without_extras("linear").returncode == 0
    found = json.loads(liveqe("evaluate", tmp_path, logs["test"], "--json").stdout)
    assert (list(found), found["f1_mult"] > 0.6) == (
        ["f1_mult", "f1_bad", "mcc", "pearson", "spearman", "mae"],
        True,
    )
