import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import TER

from liveqe.labels.alignment import align
from liveqe.labels.ter import ter
from liveqe.text.scanner import WORD
from liveqe.text.tokens import tokenize


def sentences(most):
    return st.lists(st.sampled_from("abcdef"), max_size=most).map(" ".join)


@pytest.mark.parametrize(
    ("mt", "post_edit", "hter", "tags", "gaps"),
    [
        ("", "", 0, "", "OK"),
        ("a b", "", 1, "BAD BAD", "OK OK OK"),
        ("", "a b", 1, "", "BAD"),
        ("the cat", "The cat", 0, "BAD OK", "OK OK OK"),
        ("b c d a", "a b c d", 0.25, "OK OK OK BAD", "BAD OK OK OK OK"),
        ("a b c", "x", 1, "BAD BAD BAD", "OK OK OK OK"),
    ],
)
def test_cases(mt, post_edit, hter, tags, gaps):
    labels = ter(mt, post_edit)
    assert (labels.hter, labels.tags, labels.gaps) == (hter, tags.split(), gaps.split())


def levenshtein(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1]


@given(st.randoms(use_true_random=True), st.integers(0, 200), st.integers(0, 200))
def test_the_alignment_is_a_shortest_one_across_blocks(random, n, m):
    a, b = random.choices("abc", k=n), random.choices("abc", k=m)
    edits, partner, missing = align(*(tokenize(" ".join(words))[:, WORD].copy() for words in (a, b)))
    assert edits == levenshtein(a, b)
    assert edits == missing.sum() + sum(i < 0 or a[j] != b[i] for j, i in enumerate(partner))
    assert ter(" ".join(a), " ".join(b)).edits <= edits


@given(sentences(12), sentences(12).filter(bool))
def test_edits_equal_sacrebleus(mt, post_edit):
    assert ter(mt, post_edit).edits == TER().sentence_score(mt, [post_edit]).num_edits


def test_shifts_are_found_throughout_a_long_segment():
    words = [f"w{n}" for n in range(2_000)]
    moved = list(words)
    for start in range(0, 2_000, 100):
        moved[start : start + 20] = moved[start + 5 : start + 20] + moved[start : start + 5]
    assert ter(" ".join(moved), " ".join(words)).edits == 20


def test_gold_labels_of_mlqe_pe(data):
    from benchmarks.labels import disagreements, gold_rows

    rows = gold_rows()
    assert len(rows) == 63_000
    assert len(disagreements(rows)) <= 63
