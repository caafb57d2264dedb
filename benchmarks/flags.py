"""The flags: how often they fire on real post-edits, how many changed numbers they catch, and their cost."""

import random
import re
import statistics
import time
import timeit
from collections import Counter
from functools import partial

from benchmarks.common import LOGS, PAIRS, data, row, rows_of, table
from liveqe.logs.lines import read_together
from liveqe.text.checks import check
from liveqe.text.tokens import MAX_CHARACTERS, tokenize

LONG = "<a= {a,plural,a{ [a]( **a a@a. www.a %1$ 1, 1; 1万 &amp; __a 5km; <b>a</b> {0}"


def corpora():
    """Each has its rows: the source, the post-edit and the two languages."""
    for name in (*LOGS, "divemt_warmup"):
        yield name, [(r.source, r.post_edit, r.source_lang, r.target_lang) for r in rows_of(name)]
    for pair in PAIRS:
        prefix = data() / "mlqe-pe" / pair
        texts = read_together(prefix / "test20.src", prefix / "test20.pe")
        yield f"MLQE-PE {pair}", [(*each, *pair.split("-")) for each in texts]


def arguments(source, mt, *pair):
    return source, tokenize(source), mt, tokenize(mt), *pair


def flags(*segment):
    return [reason.kind for reason in check(*arguments(*segment))]


def damaged(text, rng):
    """One number gets another digit, gains one, or goes."""
    number = rng.choice(list(re.finditer(r"(?<![^\W\u3040-\u9fff])[0-9]+", text)) or [None])
    if number:
        other = number[0][:-1] + str((int(number[0][-1]) + rng.randrange(1, 10)) % 10)
        yield "changed", text[: number.start()] + rng.choice((other, f"1{number[0]}")) + text[number.end() :]
        yield "lost", text[: number.start()] + text[number.end() :]


def alarms():
    table(
        "Post-edits",
        "Rows",
        "`numbers`",
        "`tags`, `placeholders`",
        "Changed: caught",
        "Lost: caught",
        "Median µs",
    )
    for name, rows in corpora():
        rng, prepared = random.Random(0), [arguments(*each) for each in rows]
        found = [check(*each) for each in prepared]
        clean = [each for each, reasons in zip(prepared, found, strict=True) if not reasons]
        cost = statistics.median(timeit.timeit(partial(check, *each), number=1) for each in clean)
        counts = Counter(reason.kind for reasons in found for reason in reasons)
        tried, caught = Counter(), Counter()
        for source, _, post_edit, _, *pair in clean[:4_000]:
            for kind, text in damaged(post_edit, rng):
                tried[kind] += 1
                caught[kind] += bool(flags(source, text, *pair))
        shares = counts["numbers"] / len(rows), (counts["tags"] + counts["placeholders"]) / len(rows)
        rates = (f"{caught[kind] / tried[kind]:.1%}" if tried[kind] else "" for kind in ("changed", "lost"))
        row(name, f"{len(rows):,}", *(f"{share:.1%}" for share in shares), *rates, f"{1e6 * cost:.1f}")


def growth():
    """Texts that repeat the start of some markup. As one token each, they can reach the limit's length."""
    table("Repeated", "ms at the limit", "Times that of a quarter as long")
    for piece in LONG.split():
        seconds = []
        for length in (MAX_CHARACTERS // 4 - 10, MAX_CHARACTERS - 10):
            text = piece * (length // len(piece))
            texts = [(each, tokenize(each, tokenized=True)) for each in (f"{text} 2", f"{text} 3")]
            run = partial(check, *texts[0], *texts[1], "en", "de")
            seconds.append(min(timeit.repeat(run, timer=time.process_time, repeat=2, number=1)))
        row(f"`{piece}`", f"{1e3 * seconds[1]:.0f}", f"{seconds[1] / seconds[0]:.1f}")


if __name__ == "__main__":
    alarms()
    growth()
