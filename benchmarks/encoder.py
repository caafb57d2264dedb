"""The live encoder beside the default model. Without a GPU, all but `serving` take hours each."""

import os
import sys
import time

import numpy as np

from benchmarks import damage
from benchmarks.accuracy import frozen_pearson
from benchmarks.common import PAIRS, row, rows_of, table
from benchmarks.outcome import Outcome
from liveqe.engine.engine import Engine
from liveqe.settings import LiveEncoder
from liveqe.simulation.encoder import InStep
from liveqe.simulation.replay import replay
from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.examples import Triple
from liveqe.trained.live.scoring import Tuned
from liveqe.trained.live.snapshot import Snapshot

OPTIONS = LiveEncoder(os.environ.get("LIVEQE_ENCODER", "FacebookAI/xlm-roberta-base"))
NMT, DE_EN = "qt21_en-de_nmt", "qt21_de-en_smt"


def both():
    """The default model, and then one with the encoder."""
    yield "default", Engine(), None
    engine = Engine()
    yield "with the encoder", engine, InStep(OPTIONS, engine)


def halves(*logs):
    table(
        "Second half of",
        "Model",
        "MAE",
        "Pearson",
        "Word MCC",
        "80% interval covers",
        "Calibration error of `p_no_edit`",
        "Of `p_bad`",
    )
    for log in logs or (NMT, DE_EN):
        for name, engine, encoder in both():
            found = Outcome(rows := rows_of(log), engine, start=len(rows) // 2, encoder=encoder)
            row(
                log,
                name,
                f"{found.mae:.2f}",
                found.pearson,
                found.mcc,
                f"{found.coverage:.1%}",
                *found.calibration_errors,
            )


def skipped():
    table("Model", "Skipped", "Real error rate", "Skipped in the second half", "Real error rate")
    for name, engine, encoder in both():
        found = Outcome(rows := rows_of(NMT), engine, blind=True, encoder=encoder)
        parts = ((found.accepted[start:], found.hter[start:]) for start in (0, len(rows) // 2))
        row(
            name,
            *(f"{share:.1%}" for kept, hter in parts for share in (kept.mean(), np.mean(hter[kept] > 0.1))),
        )


def frozen(count=1_000):
    """As `score --warm-up` does it: the log's last rows are scored as a job, and teach nothing."""
    table(f"The last {count:,} rows", "Pearson", "Word MCC")
    earlier, job = rows_of(NMT)[:-count], rows_of(NMT)[-count:]
    for name, engine, encoder in both():
        list(replay(engine, earlier, encoder=encoder))
        if encoder:
            encoder.catch_up(last=True)
        segments = [each.segment() for each in job]
        bases = encoder(segments) if encoder else [None] * count
        found = [engine.score(*each) for each in zip(segments, bases, strict=True)]
        truth = [engine.analysis.edits(each.mt, each.post_edit)[1] for each in job]
        hter = [each.hter for each in found], [each.hter for each in truth]
        tags = (
            [word.tag for each in found for word in each.words],
            [tag for each in truth for tag in each.tags],
        )
        row(name, np.corrcoef(hter)[0, 1], np.corrcoef(np.array(tags) == "BAD")[0, 1])


def mlqe_pe(*pairs):
    table(*(pairs or PAIRS), "Mean")
    found = [frozen_pearson(pair, "test20", "--live-encoder", OPTIONS.name) for pair in pairs or PAIRS]
    row(*found, float(np.mean(found)))


def damaged():
    damage.report({name: damage.trial(rows_of(NMT), engine, encoder) for name, engine, encoder in both()})


def serving(count=400):
    """On one core. The plain loop has all of the encoder's layers, in single precision."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    job = rows_of(NMT)[-count:]
    model, tokeniser = AutoModel.from_pretrained(OPTIONS.name), AutoTokenizer.from_pretrained(OPTIONS.name)
    encoder, seconds, hter = InStep(OPTIONS, Engine()), np.zeros(2), []
    encoder([rows_of(NMT)[0]])
    for start in range(0, count, 32):
        marks = [time.process_time()]
        with torch.no_grad():
            for each in job[start : start + 32]:
                model(**tokeniser(each.mt, each.source, return_tensors="pt"))
        marks.append(time.process_time())
        hter += [scores.hter for scores in encoder(job[start : start + 32])]
        seconds += np.diff([*marks, time.process_time()])
    exact = Tuned(backbone := Backbone(OPTIONS.name, serves=False), Snapshot.shipped(backbone))
    labelled = [Triple(each.source, each.mt, each.post_edit, False).labelled() for each in job]
    real, unrounded = [each.hter for each in labelled], [each.hter for each in exact.predict(labelled)]
    table("Segments a second: plain loop", "Served", "Ratio", "Pearson as served", "As trained")
    row(
        *(f"{count / each:.1f}" for each in seconds),
        f"{seconds[0] / seconds[1]:.1f}",
        *(np.corrcoef(real, each)[0, 1] for each in (hter, unrounded)),
    )


if __name__ == "__main__":
    for case in (halves, skipped, frozen, mlqe_pe, damaged, serving):
        if sys.argv[1:2] in ([], [case.__name__]):
            case(*sys.argv[2:])
