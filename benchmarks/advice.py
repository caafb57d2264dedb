"""Whether a wrong suggestion dies out when editors start from `suggested` and often leave it in place.

In the first rows of the NMT log, every editor is made to write a wrong word. After that nobody writes it
unprompted, but an editor who is shown it overlooks it with some chance.
"""

from itertools import batched
from random import Random

from msgspec.structs import replace

from benchmarks.common import row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.settings import Settings

RIGHT, WRONG = " können ", " dürfen "
PLANTED, BLOCK, BLOCKS = 30, 20, 4  # segments with the word


def shown_wrong(rows, overlooked, reported):
    """For each segment with the word, after the planted ones, whether the wrong one was suggested."""
    engine, rng, seen = Engine(Settings(tokenized=True)), Random(0), 0
    for r in rows:
        has_word = RIGHT in r.mt and RIGHT in r.post_edit and WRONG not in r.mt
        seen += has_word
        if seen > PLANTED + BLOCK * BLOCKS:
            return
        suggested = engine.predict(r.segment()).suggested
        wrong = has_word and (seen <= PLANTED or WRONG in (suggested or ""))
        if has_word and seen > PLANTED:
            yield wrong
            wrong &= rng.random() < overlooked
        text = r.post_edit.replace(RIGHT, WRONG) if wrong else r.post_edit
        engine.learn(replace(r, post_edit=text, shown=suggested if reported and seen > PLANTED else None))


def main():
    table("Overlooked", "`shown` is sent", *(f"{n * BLOCK + 1} to {(n + 1) * BLOCK}" for n in range(BLOCKS)))
    for overlooked in (0.0, 0.5, 0.8, 0.9):
        for reported in (True, False):
            blocks = batched(shown_wrong(rows_of("qt21_en-de_nmt"), overlooked, reported), BLOCK, strict=True)
            row(f"{overlooked:.0%}", "yes" if reported else "no", *map(sum, blocks))


if __name__ == "__main__":
    main()
