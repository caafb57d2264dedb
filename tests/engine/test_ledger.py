import random
import resource
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveqe.engine.join import marks as marks_module
from liveqe.engine.join.ledger import NARROW, WIDE, Ledger
from liveqe.engine.join.marks import Marks
from liveqe.engine.stored.rows import Row
from liveqe.errors import NoRoom


@given(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 40), max_size=300))
def test_marks_are_a_set(numbers):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(marks_module, "BATCH", 3)
        marks = Marks()
        for number in numbers[::2]:
            marks.add(number)
    assert [number in marks for number in numbers] == [number in numbers[::2] for number in numbers]
    assert set(marks.between(10, 2**63)) == {number for number in numbers[::2] if 10 <= number < 2**63}


def test_trimmed_marks_keep_the_newest_and_stay_bounded():
    marks = Marks()
    for number in range(200_000):
        marks.add(number)
        marks.trim(5_000)
    assert all(number in marks for number in range(195_000, 200_000))
    assert len(marks.between(0, 2**64)) < 30_000


@pytest.mark.parametrize("start", [0, 2**32 - 1_500], ids=["new", "where the index's numbers wrap"])
def test_the_ledger_answers_as_a_list_of_its_rows_would(start, monkeypatch):
    monkeypatch.setattr("liveqe.engine.join.ledger.PAGE_ROWS", 7)
    rng, ledger, rows = random.Random(0), Ledger(sealed=start), []

    def name(kind):
        return (
            kind * (WIDE - 1) + bytes([rng.randrange(6)]) + bytes([rng.randrange(3)]) * 4 + rng.randbytes(1)
        )

    for time in range(3_000):
        rows.append(Row(name(b"k"), name(b"a"), None, time, b"%d" % time))
        ledger.write(rows[-1])
        ledger.expire(time - 400, ledger.end)
        live, key = rows[-401:], rng.choice(rows).key
        prefix = name(rng.choice([b"k", b"a"]))[: rng.choice([WIDE, NARROW])]
        fitting = [
            row for row in reversed(live) if row.key.startswith(prefix) or row.alias.startswith(prefix)
        ]
        assert [row for _, row in ledger.scan(prefix)] == fitting
        assert (ledger.get(key) or (0, None))[1] == {row.key: row for row in live}.get(key)
    newest = {row.key: row for row in live}
    assert [row for _, row in ledger.rows()] == [row for row in live if newest[row.key] is row]
    assert ledger.end - ledger.first < 420
    assert len(ledger.index.between(0, 2**64)) < 4 * 4 * 420


def test_a_full_temporary_folder_is_named():
    ledger, limits = Ledger(), resource.getrlimit(resource.RLIMIT_FSIZE)
    ledger.write(Row(b"k" * 30, None, None, 0, b"x" * 5_000_000))
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, limits[1]))
    try:
        with pytest.raises(NoRoom, match="point TMPDIR at a larger disk"):
            ledger.seal()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    ledger.seal()
    assert ledger.get(b"k" * 30)[1].value == b"x" * 5_000_000
