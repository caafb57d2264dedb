"""The live encoder beside the default model. Without a GPU, each case takes hours."""

import os
import sys
import time
from itertools import batched

import numpy as np

from benchmarks import damage
from benchmarks.accuracy import frozen_pearson
from benchmarks.common import PAIRS, row, rows_of, table
from benchmarks.outcome import Outcome
from liveqe.settings import LiveEncoder
from liveqe.simulation.encoder import InStep
from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.buffer import HELD_OUT
from liveqe.trained.live.examples import Triple

OPTIONS = LiveEncoder(os.environ.get("LIVEQE_ENCODER", "FacebookAI/xlm-roberta-base"))
NMT, DE_EN = "qt21_en-de_nmt", "qt21_de-en_smt"


def production(*logs):
    """The second half of a replay that learns nothing from what it accepts."""
    for log in logs or (NMT, DE_EN):
        rows, engines = rows_of(log), {}
        table(
            log,
            "MAE",
            "Pearson",
            "Word MCC",
            "Skipped",
            "Real error rate",
            "80% interval covers",
            "Calibration error of `p_no_edit`",
        )
        for name in ("default", "with the encoder"):
            engines[name] = engine = damage.Tried(rows, half := len(rows) // 2)
            engine.encoder = None if name == "default" else InStep(OPTIONS, engine)
            found = Outcome(rows, engine, half, blind=True, encoder=engine.encoder)
            shares = (f"{share:.1%}" for share in (found.accepted.mean(), found.risk(), found.coverage))
            row(name, f"{found.mae:.2f}", found.pearson, found.mcc, *shares, found.calibration_errors[0])
        damage.report(engines)
        serving(engine.encoder, rows[-HELD_OUT:])


def mlqe_pe(*pairs):
    table(*(pairs or PAIRS), "Mean")
    found = [frozen_pearson(pair, "test20", "--live-encoder", OPTIONS.name) for pair in pairs or PAIRS]
    row(*found, float(np.mean(found)))


def serving(encoder, job):
    """On one core. The plain loop has all of the encoder's layers, in single precision."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    threads, seconds, hter = torch.get_num_threads(), np.zeros(2), []
    torch.set_num_threads(1)
    model, tokeniser = AutoModel.from_pretrained(OPTIONS.name), AutoTokenizer.from_pretrained(OPTIONS.name)
    samples = [Triple(each.source, each.mt, each.post_edit, False).labelled() for each in job]
    (served,) = encoder.own.values()
    for batch in batched(samples, 32, strict=False):
        marks = [time.process_time()]
        with torch.no_grad():
            for each in batch:
                model(**tokeniser(each.mt.raw, each.source.raw, return_tensors="pt"))
        marks.append(time.process_time())
        hter += [each.hter for each in served.predict(batch)]
        seconds += np.diff([*marks, time.process_time()])
    torch.set_num_threads(threads)
    served.backbone = Backbone(OPTIONS.name, serves=False)
    real, unrounded = ([each.hter for each in found] for found in (samples, served.predict(samples)))
    table("Segments a second: plain loop", "Served", "Ratio", "Pearson as served", "As trained")
    rates = (f"{rate:.1f}" for rate in (*len(job) / seconds, seconds[0] / seconds[1]))
    row(*rates, *(np.corrcoef(real, each)[0, 1] for each in (hter, unrounded)))


if __name__ == "__main__":
    for case in (production, mlqe_pe):
        if sys.argv[1:2] in ([], [case.__name__]):
            case(*sys.argv[2:])
