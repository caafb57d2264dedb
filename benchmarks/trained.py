"""The base models, on one thread. They are kept in build/models, so a second run only measures."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from msgspec.structs import replace

from benchmarks.common import LIVEQE, PAIRS, QT21, cpu_seconds, data, row, rows_of, table
from liveqe.logs.log import Log
from liveqe.logs.reading import Reading, Row
from liveqe.trained.data import read_data
from liveqe.trained.model import CARD, Model, evaluate
from tests.support.events import write_log

MODELS = Path(os.environ.get("LIVEQE_MODELS", "build/models"))
SPACY = "--source-spacy", "en_core_web_md", "--target-spacy", "de_core_news_md"
MINILM = "--encoder", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SYSTEMS = {
    "linear": "linear",
    "neural": "stacked/neural",
    "stacked": "stacked",
    "ape": "full/ape",
    "encoder": "full/encoder",
    "full": "full",
}


def trained(system, name, train, dev, *options):
    if not (MODELS / name / CARD).exists():
        seconds = cpu_seconds(
            LIVEQE, "train", system, "--train", train, "--dev", dev, "--out", MODELS / name, *options
        )
        print(f"Trained {name} in {seconds / 60:.1f} CPU minutes", file=sys.stderr)
    return MODELS / name


def wmt16_dev():
    return read_data([data() / "wmt16_en-de/dev"], Reading("en-de", tokenized=True)).rows


def timed(model, count=None):
    """The measures on dev, and the segments per CPU-second."""
    model.predict(wmt16_dev()[:8])
    rows, started = wmt16_dev()[:count], time.process_time()
    return evaluate(model.predict(rows), rows), len(rows) / (time.process_time() - started)


def wmt16():
    for system in ("linear", "stacked", "full"):
        parts = (data() / "wmt16_en-de" / part for part in ("train", "dev"))
        trained(system, system, *parts, "--pair", "en-de", "--tokenized", *SPACY)
    table("System", "F1-mult", "Pearson", "MCC", "Segments a second")
    for name, path in SYSTEMS.items():
        model = Model(MODELS / path)
        found, (_, rate) = model.card.dev, timed(model, 200)
        row(
            name,
            f"{100 * found['f1_mult']:.2f}",
            f"{100 * found['pearson']:.2f}",
            found["mcc"],
            f"{rate:,.0f}",
        )


def large():
    """`linear` on 100,000 real rows of several language pairs. Dev and test share no source with them."""
    MODELS.mkdir(parents=True, exist_ok=True)
    dev, test = rows_of(QT21[0])[-4_000:-3_000], rows_of(QT21[0])[-3_000:]
    unseen = {each.source for each in dev + test}
    rows = [each for name in QT21 for each in rows_of(name)]
    for pair in PAIRS:
        rows += [each for _, each in Log([data() / "mlqe-pe" / pair / "train"], Row, Reading(pair))]
    rows = [replace(each, segment_id=str(n)) for n, each in enumerate(rows) if each.source not in unseen]
    parts = {"train": rows[:100_000], "dev": dev, "test": test}
    train, dev, test = (write_log(MODELS / f"large-{name}.jsonl", part) for name, part in parts.items())
    with TemporaryDirectory() as out:
        command = LIVEQE, "train", "linear", "--tokenized", "--out", out, "--train", train, "--dev", dev
        _, _, used = os.wait4(subprocess.Popen(command).pid, 0)
        found = json.loads(subprocess.check_output([LIVEQE, "evaluate", out, test, "--json"]))
    table("Rows", "CPU minutes", "Peak GiB", "F1-mult on test")
    minutes = (used.ru_utime + used.ru_stime) / 60
    row(
        len(parts["train"]),
        f"{minutes:.1f}",
        f"{used.ru_maxrss / 2**20:.2f}",
        f"{100 * found['f1_mult']:.2f}",
    )


def serving():
    """Beside transformers in fp32, a segment at a time, with the same weights and heads."""
    import torch
    from safetensors.torch import load_file
    from transformers import AutoModel, AutoTokenizer

    from liveqe.trained.encoder.network import HTER

    folder, rows = MODELS / SYSTEMS["encoder"], wmt16_dev()
    encoder, tokeniser = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    heads, plain, started = load_file(folder / "heads.safetensors"), [], time.process_time()
    with torch.no_grad():
        for each in rows:
            inputs = tokeniser(each.mt.raw, each.source.raw, return_tensors="pt")
            outputs = encoder(**inputs).last_hidden_state[0] @ heads["weight"].T + heads["bias"]
            plain.append(float(outputs[: inputs.sequence_ids().count(0) + 2, HTER].mean().sigmoid()))
    theirs, (found, ours) = len(rows) / (time.process_time() - started), timed(Model(folder))
    table("`encoder`", "Segments a second", "Pearson")
    row("plain loop", f"{theirs:.1f}", f"{np.corrcoef(plain, [each.hter for each in rows])[0, 1]:.4f}")
    row("served", f"{ours:.1f}, or {ours / theirs:.1f} times", f"{found['pearson']:.4f}")
    print(found, file=sys.stderr)


def replayed(*arguments):
    """MAE, Pearson and MCC."""
    lines = list(
        map(json.loads, subprocess.check_output([LIVEQE, "replay", *arguments, "--out", "-"]).splitlines())
    )
    hter, predicted = np.array([(line["hter"], line["predicted_hter"]) for line in lines]).T
    words = (zip(line["tags"], line["prediction"]["words"], strict=True) for line in lines)
    tags = np.array([(tag, word["tag"]) for pairs in words for tag, word in pairs]) == "BAD"
    return np.abs(hter - predicted).mean(), np.corrcoef(hter, predicted)[0, 1], np.corrcoef(tags.T)[0, 1]


def beside_adaptive(name, model, train, test, *options):
    alone = json.loads(subprocess.check_output([LIVEQE, "evaluate", model, test, "--json", *options]))
    warm = test, "--warm-up", train, *options
    found = (
        (alone["mae"], alone["pearson"], alone["mcc"]),
        replayed(*warm),
        replayed(*warm, "--base-model", model),
    )
    row(name, *(f"{100 * mae:.2f} / {pearson:.3f} / {mcc:.3f}" for mae, pearson, mcc in found))


def streams():
    table("MAE / Pearson / MCC", "Base model", "Adaptive", "Both")
    rows, half = rows_of(QT21[1]), len(rows_of(QT21[1])) // 2
    MODELS.mkdir(parents=True, exist_ok=True)
    parts = {
        "train": rows[: half - 700],
        "dev": rows[half - 700 : half],
        "first": rows[:half],
        "second": rows[half:],
    }
    train, dev, first, second = (write_log(MODELS / f"{name}.jsonl", part) for name, part in parts.items())
    beside_adaptive(f"{QT21[1]}, `linear`", trained("linear", QT21[1], train, dev, *SPACY), first, second)
    for pair in ("en-de", "ro-en"):
        train, dev, test = (data() / "mlqe-pe" / pair / part for part in ("train", "dev", "test20"))
        options = "--pair", pair, "--tokenized"
        model = trained("encoder", pair, train, dev, *options, *MINILM)
        beside_adaptive(f"MLQE-PE {pair}, MiniLM", model, train, test, *options)


if __name__ == "__main__":
    for case in (wmt16, large, serving, streams):
        if case.__name__ in (sys.argv[1:] or [case.__name__]):
            case()
