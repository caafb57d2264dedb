"""The live encoder's parts, and its loop in a replay."""

import asyncio
import json
import math
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from liveqe.engine.engine import Engine
from liveqe.engine.journal import Arrival
from liveqe.engine.material import post_edits_after, standing_of
from liveqe.engine.names import editor_of
from liveqe.online.example import BaseScores
from liveqe.online.heads.blend import Blends
from liveqe.online.heads.suggestions.phrasebook import Text
from liveqe.settings import LiveEncoder
from liveqe.simulation.encoder import InStep
from liveqe.simulation.replay import replay
from liveqe.trained.encoder.pieces import cut
from liveqe.trained.live import student
from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.buffer import HELD_OUT, Buffer
from liveqe.trained.live.examples import Triple
from liveqe.trained.live.scoring import LiveModels, Tuned
from liveqe.trained.live.snapshot import Snapshot
from liveqe.trained.live.student import Student
from liveqe_services.cli.app import app
from liveqe_services.embedded.backend import open_folder
from liveqe_services.encoder.loader import Loader
from liveqe_services.worker.base import BaseScorer
from liveqe_services.worker.shelf import open_shelf
from tests.support.events import changed, rows, segment, write_log

STORED = Path(__file__).parents[1] / "fixtures/encoder-1"


def liveqe(*arguments):
    """In this process, which has imported torch already."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def texts(count, start=0):
    return [
        Text(1, f"source {n}", f"mt {n}", f"edit {n}", None, True, b"") for n in range(start, start + count)
    ]


@pytest.fixture(scope="module")
def backbone(options):
    return Backbone(options.encoder, serves=False)


def run(options, log, blind=False):
    engine = Engine()
    encoder = InStep(LiveEncoder(options.encoder, 8), engine)
    return engine, encoder, list(replay(engine, log, blind=blind, encoder=encoder))


@pytest.fixture(scope="module")
def played(options):
    return run(options, rows(800))


def test_snapshots_follow_each_other_and_share_one_blend(played):
    engine, _, outcome = played
    names = list(dict.fromkeys(prediction.model for prediction, _ in outcome))
    numbers = [int(name.removeprefix("adaptive+encoder@").split(".")[0]) for name in names[1:]]
    assert names[0] == "adaptive" and len(numbers) > 1 and numbers == sorted(set(numbers))
    (shard,) = engine.shards.values()
    assert list(shard.model.part(Blends).blends) == ["encoder"]


def test_the_encoder_alone_finds_the_edited_words_of_new_rows(played):
    new = [Triple(r.source, r.mt, r.post_edit, False) for r in rows(200, seed=1)]
    scores = played[1]([segment(source=row.source, mt=row.mt) for row in new])
    p, bad = np.concatenate([s.words for s in scores]), np.concatenate([row.labelled().bad for row in new])
    assert np.corrcoef(p, bad)[0, 1] > 0.2


def test_no_prediction_depends_on_a_later_post_edit_or_on_its_own(options, played):
    log = rows(800)[:700]
    log[650:] = [changed(row, post_edit="Ganz anders.") for row in log[650:]]
    assert [p for p, _ in run(options, log)[2][:651]] == [p for p, _ in played[2][:651]]


def test_another_tenant_gets_none_of_the_weights(played):
    own, other = played[1]([segment(), segment(tenant="other")])
    assert own and other is None


def test_a_swap_keeps_the_blend_and_so_the_calibration():
    engine = Engine()
    for row in rows(300):  # a base model that always cries wolf
        words = len(engine.analysis.tokens("mt", row.mt))
        engine.learn(row, BaseScores("e@1.aaaaaa", 0.9, [0.9] * words, None))
    same, swapped, other = (
        engine.score(segment(), BaseScores(name, 0.9, [0.9] * 6, None))
        for name in ("e@1.aaaaaa", "e@2.bbbbbb", "f@1.aaaaaa")
    )
    assert (same.hter, same.words) == (swapped.hter, swapped.words)
    assert other.hter > same.hter + 0.1


def test_trial_rows_are_never_drawn_nor_repeats_of_what_was():
    buffer, first = Buffer(passes=2), texts(HELD_OUT + 50)
    buffer.add(first)
    buffer.add([*first[-10:], changed(first[0], editor=2)])
    drawn = set()
    while buffer.owed:
        drawn |= set(buffer.draw(17))
    assert (len(buffer), len(buffer.unseen())) == (51, HELD_OUT - 1)
    assert not {row[:2] for row in drawn} & {row[:2] for row in buffer.unseen()}


def test_a_trainer_that_is_behind_samples_old_and_new_rows():
    buffer = Buffer(passes=4)
    buffer.add(texts(HELD_OUT + 4_000))
    numbers = [int(row.mt.split()[1]) for row in buffer.draw(400)]
    assert buffer.unread == 3_600 and min(np.histogram(numbers, 4, (0, 4_000))[0]) > 60


@pytest.mark.parametrize("rate", [30.0, math.nan])
def test_weights_that_are_worse_never_serve_and_training_recovers(backbone, played, monkeypatch, rate):
    (shard,) = played[0].shards.values()
    pupil = Student(backbone, None, passes=1)
    pupil.buffer.add(post_edits_after(shard, 0))
    with monkeypatch.context() as patch:
        patch.setattr(student, "RATE", rate)
        assert (pupil.work(), pupil.trial()) == (None, None)
    winner = pupil.work() or pupil.trial()
    assert winner.snapshot.number == 1 and winner.loss < winner.former_loss


def test_the_trainer_gets_no_erased_text_and_knows_of_the_erasure():
    engine = Engine()
    list(replay(engine, log := rows(60)))
    (shard,) = engine.shards.values()
    before = standing_of(engine, shard)
    list(replay(engine, rows(5, seed=2, user="new", document="more")))
    assert standing_of(engine, shard).follows(before) and not before.follows(standing_of(engine, shard))
    engine.advance(1.0)
    engine.forget(editor_of(None, "thorough"))
    kept = {row.post_edit for row in [*log, *rows(5, seed=2)] if row.user != "thorough"}
    theirs = {row.post_edit for row in log} - kept - {row.post_edit for row in rows(5, seed=2)}
    assert theirs and not theirs & {text.post_edit for text in post_edits_after(shard, 0)}
    list(replay(engine, rows(5, seed=3, user="thorough", document="back")))
    assert not standing_of(engine, shard).follows(before)


def test_adapters_equal_the_same_change_merged_into_the_encoder(backbone, options):
    from transformers import AutoModel

    torch.manual_seed(1)
    weights = {path: 0.2 * torch.randn_like(weight) for path, weight in backbone.blank.items()}
    plain = AutoModel.from_pretrained(options.encoder)
    for path, layer in plain.named_modules(prefix="encoder"):
        if f"{path}.up" in weights:
            layer.weight.data += 2 * (weights[f"{path}.down"] @ weights[f"{path}.up"]).T
    samples = [Triple(r.source, mt, r.post_edit, False).labelled() for r in rows(3) for mt in (r.mt, "")]
    pieces = cut(backbone.tokeniser, samples)
    with torch.no_grad():
        for each, found in zip(pieces, backbone.run(weights, pieces).scores(), strict=True):
            states = plain(torch.tensor(each.windows)).last_hidden_state[0]
            out = states @ weights["heads.weight"].T + weights["heads.bias"]
            words = [out[a:b, 0].mean().item() for a, b in zip(each.starts, each.stops, strict=True)]
            assert found.words == pytest.approx(words, abs=0.15)  # bfloat16, where the processor has it
            assert found.hter == pytest.approx(out[each.kept[0], 3].mean().sigmoid().item(), abs=0.03)


def test_a_repeat_is_encoded_once_for_each_snapshot(backbone, monkeypatch):
    models, encoded, predict = LiveModels(backbone, False), [], Tuned.predict
    monkeypatch.setattr(
        Tuned, "predict", lambda self, batch: encoded.append(len(batch)) or predict(self, batch)
    )
    for number in (1, 2):
        models.serve((None, "en", "de"), Snapshot.of(backbone, number, backbone.blank))
        first = models([segment(), segment(segment_id="2"), segment(mt="Anders.")])
        assert models([segment(segment_id="3")]) == first[:1] == first[1:2]
    assert encoded == [2, 2]


def test_score_warms_the_encoder_up(options, logs, tmp_path):
    log = write_log(tmp_path / "log.jsonl", rows(400))
    lines = liveqe("score", logs["test"], "--warm-up", log, "--live-encoder", options.encoder).stdout
    (model,) = {json.loads(line)["model"] for line in lines.splitlines()}
    assert model.startswith("adaptive+encoder@")


def test_replay_has_the_encoder_in_its_loop(options, played, tmp_path):
    log = write_log(tmp_path / "log.jsonl", rows(800)[:550])
    flags = "--live-encoder", options.encoder, "--encoder-passes", 8
    lines = liveqe("replay", log, *flags, "--out", "-").stdout.splitlines()
    assert "@" in json.loads(lines[-1])["prediction"]["model"]
    assert json.loads(lines[-1])["predicted_hter"] == pytest.approx(played[2][549][0].hter, abs=0.01)


def test_a_very_long_segment_is_left_to_the_default_model(played):
    usual, long = played[1]([segment(), segment(mt="Datei" * 700)])
    assert usual and long is None


def test_events_go_on_without_a_model_that_is_late():
    released, sized = threading.Event(), [(Arrival.of(segment()), 100)]
    asyncio.run(BaseScorer(lambda events: [released.wait()], patience=0.05).attach(sized))
    released.set()
    assert sized == [(Arrival.of(segment()), 100)]


def test_stored_snapshots_serve_as_they_did(tmp_path):
    """The folder has a tiny encoder, and the snapshots and the rollback of a service that ran with it."""

    async def load():
        async with open_folder(tmp_path, True, True) as backend, open_shelf(backend) as shelf:
            await Loader(shelf, models).refresh()

    shutil.copy(STORED / "encoders.sqlite", tmp_path)
    models = LiveModels(Backbone(str(STORED / "encoder"), serves=False), False)
    asyncio.run(load())
    (found,), then = models([segment()]), json.loads((STORED / "scores.json").read_text())
    assert found.model == then["model"]
    assert [found.hter, *found.words] == pytest.approx([then["hter"], *then["words"]], abs=0.005)
