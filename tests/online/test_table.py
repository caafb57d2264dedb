from collections import Counter

import numpy as np

from liveqe.online.memory.buckets import BUCKET, FILLED, KEYS, UNMOVED, header
from liveqe.online.memory.ngrams import COUNTS
from liveqe.online.memory.table import STEP, add, limited, new_table, read


def filled(max_bytes, batches):
    table, truth = limited(new_table(1), max_bytes), Counter()
    for keys in batches:
        table = add(table, COUNTS, keys, np.ones((len(keys), 1), np.float32), len(keys))
        truth.update(keys.tolist())
    return table, truth


def test_counts_survive_growth():
    rng = np.random.default_rng(0)
    words = rng.integers(-(2**62), 2**62, 50_000)
    table, truth = filled(2**24, (words[rng.zipf(1.2, 200) % len(words)] for _ in range(500)))
    found = read(table, np.array(list(truth)))[:, 0]
    real = np.array(list(truth.values()))
    assert (found <= real).all()
    assert found.sum() > 0.95 * real.sum()  # a bucket that overflows drops its rarest
    assert not read(table, rng.integers(0, 2**62, 1_000)).any()


def test_a_full_table_keeps_its_size_and_its_frequent_keys():
    rng = np.random.default_rng(0)
    frequent = rng.integers(0, 2**62, 20)
    table, _ = filled(2**15, (np.r_[frequent, rng.integers(0, 2**62, 200)] for _ in range(500)))
    assert table.nbytes <= 2**15
    assert (read(table, frequent) > 20).all()
    assert (read(limited(table, 2**13), frequent) > 20).all()


def test_a_small_table_is_nearly_full_and_keeps_most_keys_seen_once():
    batches = np.random.default_rng(0).integers(0, 2**62, (100, 200))
    table, _ = filled(2**24, batches)
    found = read(table, batches.ravel())
    assert (found.max(), found.mean() > 0.94) == (1, True)
    assert (len(table) - 1) * BUCKET < 1.3 * batches.size


def test_a_large_table_grows_in_steps_and_is_whole_after_each():
    rng, table, unmoved = np.random.default_rng(0), limited(new_table(1), 2**23), []
    frequent, copy = rng.integers(0, 2**62, 2_000), None
    for turn in range(1, 90):
        keys = np.r_[frequent, rng.integers(0, 2**62, 2_000)]
        ones = np.ones((len(keys), 1), np.float32)
        table = add(table, COUNTS, keys, ones, len(keys))
        unmoved.append(int(header(table)[UNMOVED]))
        assert (read(table, frequent) == turn).mean() > 0.97
        assert header(table)[FILLED] == np.count_nonzero(table.view(np.int32)[:-1, KEYS])
        if copy is not None:  # stored in the middle of a move
            copy = add(copy, COUNTS, keys, ones, len(keys))
            assert copy.tobytes() == table.tobytes()
        elif unmoved[-1]:
            copy = table.copy()
    assert unmoved[-1] == 0
    assert max(unmoved) > 2 * STEP >= -2 * np.diff(unmoved).min()
