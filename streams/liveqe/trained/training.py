"""Trains a system into a folder, or goes on where a training of the same data and options stopped."""

import hashlib
import logging
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from liveqe.errors import InvalidInput
from liveqe.trained.job import Job
from liveqe.trained.measures import all_bad, best_threshold, platt
from liveqe.trained.model import CARD, Card, Model, evaluate, read_card, system_named
from liveqe.trained.samples import Labelled

UNFINISHED = "unfinished"  # a folder, with the card and what a resumed training needs
MIN_ROWS = 20

log = logging.getLogger(__name__)


def train(name: str, job: Job) -> Model:
    system = system_named(name)
    if len(job.train) < MIN_ROWS or not len(all_bad(job.dev)):
        raise InvalidInput(
            f"`{name}` has {len(job.train)} rows to learn from; it needs {MIN_ROWS}, and dev words"
        )
    card = _card(name, {key: getattr(job.options, key) for key in system.USES}, job)
    work = job.folder / UNFINISHED
    started = next((folder for folder in (job.folder, work) if (folder / CARD).exists()), None)
    if read_card(started).name != card.name if started else any(job.folder.glob("*")):
        raise InvalidInput(
            f"{job.folder} holds other files or another training: remove it, or name another --out"
        )
    if started == job.folder:
        log.info("%s is already trained", job.folder)
        return Model(job.folder)
    work.mkdir(parents=True, exist_ok=True)
    if not started:
        _write(card, work)
    log.info("%s `%s` on %s rows", "Resuming" if started else "Training", name, f"{len(job.train):,}")
    try:
        system.fit(job)
    except InvalidInput:
        if len(list(job.folder.rglob("*"))) == 2:  # nothing but the card, so other options may be tried
            shutil.rmtree(work)
        raise
    model = Model(job.folder, card)
    _calibrate(model, job.dev)
    _write(card, job.folder)
    shutil.rmtree(work)
    log.info("`%s`: F1-mult %.4f and Pearson %.4f on dev", name, card.dev["f1_mult"], card.dev["pearson"])
    return model


def train_member(name: str, job: Job, rows: list[Labelled]) -> Model:
    """A model of its own, in a subfolder."""
    return train(name, replace(job, train=rows, folder=job.folder / name))


def _card(system: str, options: dict[str, object], job: Job) -> Card:
    digest = hashlib.sha256(msgspec.json.encode((options, job.shards, job.tokenized, len(job.train))))
    for row in (*job.train, *job.dev):
        texts = [text.raw for text in (row.source, row.mt, row.post_edit) if text is not None]
        digest.update(msgspec.json.encode((texts, row.bad.tolist(), row.hter)))
    name = f"{system}-{digest.hexdigest()[:12]}"
    return Card(
        system=system,
        name=name,
        shards=job.shards,
        tokenized=job.tokenized,
        options=options,
        rows=len(job.train),
    )


def _calibrate(model: Model, dev: list[Labelled]) -> None:
    card, scores = model.card, model.system.score(dev)
    words, bad = np.concatenate([each.words for each in scores]), all_bad(dev)
    (card.slope, card.bias), (_, card.threshold) = platt(words, bad), best_threshold(words, bad)
    card.dev = evaluate([model.calibrated(each) for each in scores], dev)


def _write(card: Card, folder: Path) -> None:
    partial = folder / f"{CARD}.partial"
    partial.write_bytes(msgspec.json.format(msgspec.json.encode(card)))
    partial.replace(folder / CARD)
