"""The short replacements that turn an MT into its post-edit."""

from collections.abc import Iterator

from liveqe.compiled import Array
from liveqe.labels.alignment import align
from liveqe.text.scanner import END, FORM, START

MAX_WORDS = 3


def corrections(
    mt: str, mt_tokens: Array, post_edit: str, post_edit_tokens: Array
) -> Iterator[tuple[str, str]]:
    """What stood between two kept words, and what replaced it.

    Bare insertions and deletions say too little.
    """
    old, new = mt_tokens[:, FORM].copy(), post_edit_tokens[:, FORM].copy()
    partners, old_forms, new_forms = align(old, new)[1].tolist(), old.tolist(), new.tolist()
    kept = [(j, k) for j, k in enumerate(partners) if k >= 0 and old_forms[j] == new_forms[k]]
    a = b = 0
    for j, k in [*kept, (len(old), len(new))]:
        if 0 < j - a <= MAX_WORDS and 0 < k - b <= MAX_WORDS:
            yield (
                mt[mt_tokens[a, START] : mt_tokens[j - 1, END]],
                post_edit[post_edit_tokens[b, START] : post_edit_tokens[k - 1, END]],
            )
        a, b = j + 1, k + 1
