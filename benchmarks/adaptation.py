"""How the model meets change, newcomers, sabotage, swapped sources and repeats, on real logs."""

import random

import numpy as np
from msgspec.structs import replace

from benchmarks.common import QT21, row, rows_of, table
from benchmarks.outcome import Outcome
from liveqe.engine.engine import Engine

WINDOWS = ((0, 20), (20, 100), (100, 400))


def splice(before, after):
    """MAE in the WINDOWS after a change under one name; and of a model that has known `after` all along."""
    before, after = ([replace(r, user="same", engine="same") for r in part] for part in (before, after))
    changed, settled = Outcome(before + after[-400:]), Outcome(after[:-400][: len(before)] + after[-400:])
    return [[outcome.errors[-400:][a:b].mean() for a, b in WINDOWS] for outcome in (changed, settled)]


def splices():
    smt, nmt = rows_of(QT21[0]), rows_of(QT21[1])
    hter = Outcome(nmt, Engine(model="mean"))
    users = sorted(set(hter.users), key=lambda user: hter.hter[hter.users == user].mean())
    lightest, heaviest = ([r for r in nmt if r.user == user] for user in (users[0], users[-1]))
    yield "lightest editor, then heaviest", splice(lightest[:1_100], heaviest)
    yield "heaviest editor, then lightest", splice(heaviest[:1_100], lightest)
    yield "SMT, then NMT", splice(smt[:3_000], nmt[:3_400])


def sabotage(rows, kind):
    """How much the others' MAE rises when one more editor ruins as many segments as the average one edits."""
    rng, mixed = random.Random(0), []
    share = 1 / len({r.user for r in rows})
    for r in rows:
        if rng.random() < share:
            victim = rng.choice(rows)
            text = {
                "blank": "",
                "another segment": rng.choice(rows).post_edit,
                "rubbish": "asdf qwer zxcv " * 3,
            }[kind]
            mixed.append(replace(victim, segment_id=f"x{len(mixed)}", user="vandal", post_edit=text))
        mixed.append(r)
    attacked = Outcome(mixed)
    return attacked.errors[attacked.users != "vandal"].mean() / Outcome(rows).mae - 1


def probes(rows):
    """Mean predictions of a trained model on new rows, as they are and altered."""
    engine, fresh = Outcome(rows[:-500]).engine, rows[-500:]

    def mean(segments):
        return float(np.mean([engine.score(r.segment()).hter for r in segments]))

    found = {
        "as they are": mean(fresh),
        "sources swapped": mean(
            [replace(r, source=o.source) for r, o in zip(fresh, fresh[::-1], strict=True)]
        ),
    }
    repeated = Outcome(fresh, engine)
    found["MAE when first seen"] = repeated.mae / 100
    found["MAE when seen again"] = float(
        np.mean([abs(engine.score(r.segment()).hter - y) for r, y in zip(fresh, repeated.hter, strict=True)])
    )
    found["the post-edit as the MT"] = mean([replace(r, mt=r.post_edit) for r in fresh])
    return found


def worst_against_mean(rows):
    """The highest ratio to the running mean's MAE among streams of 50 or more."""
    return max(s.mae / s.learners["mean"] for s in Outcome(rows).engine.streams() if s.post_edits >= 50)


def main():
    table("Change under one name", *(f"MAE, rows {a + 1}-{b} after (settled model)" for a, b in WINDOWS))
    for name, (changed, settled) in splices():
        row(name, *(f"{a:.1f} ({b:.1f})" for a, b in zip(changed, settled, strict=True)))
    heads = [rows_of(log)[:6_000] for log in QT21]
    table("First 6,000 rows", *QT21)
    for kind in ("blank", "rubbish", "another segment"):
        row(f"Others' MAE with a vandal: {kind}", *(f"{sabotage(rows, kind):+.1%}" for rows in heads))
    row("Worst stream's MAE over its running mean's", *map(worst_against_mean, heads))
    results = [probes(rows) for rows in heads]
    for name in results[0]:
        row(name if "MAE" in name else f"Mean prediction: {name}", *(found[name] for found in results))


if __name__ == "__main__":
    main()
