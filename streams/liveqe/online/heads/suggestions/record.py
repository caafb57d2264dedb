"""Each fix's record: how often it would have helped and harmed, overall and in each of its contexts."""

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.online.heads.suggestions.candidates import END, KEY, START
from liveqe.online.heads.suggestions.pieces import word_at
from liveqe.online.memory.table import has_room, put_in
from liveqe.online.signals import at
from liveqe.text.scanner import SHAPE, SUFFIX, WORD, mix

NAMES = (
    "fix domain editor source source_before source_after source_of_left source_of_right "
    "left right two_left two_right ending_right editor_left editor_right editor_shapes"
)
CONTEXTS = len(NAMES.split())
TRIED, HELPED, HARMED, REFUSED = range(4)  # REFUSED counts a run, and only a fix's first context has it
KEEP = np.array([0.99, 0.99, 0.99, 1], np.float32)
WORTH_FILING = 0.12  # the chance of helping below which a fix that failed opens no new context
OFFERED = 0.4  # the chance from which a fix that was not made counts as refused


@inner
def _contexts(
    keys: Array, fix: int, start: int, end: int, source: Array, mt: Array, folded: Array, aligned: Array,
    editor: int, domain: int,
) -> None:  # fmt: skip
    left, right, i = word_at(folded, start - 1), word_at(folded, end), aligned[start]
    shapes = at(mt, start - 2, SHAPE) + 8 * at(mt, start - 1, SHAPE)
    shapes += 64 * at(mt, end, SHAPE) + 512 * at(mt, end + 1, SHAPE)
    contexts = (
        fix, domain, editor, at(source, i, WORD), at(source, i - 1, WORD),
        at(source, aligned[max(start, end - 1)] + 1, WORD), at(source, aligned[start - 1], WORD),
        at(source, aligned[end], WORD), left, right, mix(left, word_at(folded, start - 2)),
        mix(right, word_at(folded, end + 1)), mix(at(mt, end, SUFFIX), at(mt, end, SHAPE)),
        mix(editor, left), mix(editor, right), mix(editor, shapes),
    )  # fmt: skip
    for k in range(CONTEXTS):
        keys[k] = mix(mix(contexts[k], k), fix)


@nested
def record_keys(
    rows: Array, source: Array, mt: Array, folded: Array, aligned: Array, editor: int, domain: int
) -> Array:
    keys = np.empty(len(rows) * CONTEXTS, np.int64)
    for n in range(len(rows)):
        fix, start, end = rows[n, KEY], rows[n, START], rows[n, END]
        _contexts(keys[n * CONTEXTS :], fix, start, end, source, mt, folded, aligned, editor, domain)
    return keys


@kernel
def try_record(
    table: Array, keys: Array, sums: Array, p: Array, targets: Array, shown: Array, weight: float
) -> bool:
    """Adds to the candidates' records, unless the table must grow first.

    An editor may leave a fix in place just because it was `shown`. So such a fix adds only its refusals.
    """
    if not has_room(table, len(keys)):
        return False
    amounts = np.zeros((len(sums), len(KEEP)), np.float32)
    for n in range(len(targets)):
        helped, first = targets[n, 0], n * CONTEXTS
        for k in range(first, first + CONTEXTS * (not shown[n])):
            if k == first or helped or sums[k, TRIED] or p[n, 0] >= WORTH_FILING:
                amounts[k, TRIED], amounts[k, HELPED] = weight, weight * helped
                amounts[k, HARMED] = weight * targets[n, 1]
        run = sums[first, REFUSED]
        if helped and not shown[n] and weight > 0:
            amounts[first, REFUSED] = -run
        elif not helped and (shown[n] or p[n, 0] >= OFFERED):
            amounts[first, REFUSED] = max(0, max(0, run) + weight) - run
            amounts[first, TRIED] += 1e-6  # a table skips an amount that counts nothing
    put_in(table, KEEP, keys, amounts)
    return True
