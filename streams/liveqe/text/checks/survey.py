"""A compiled look at the tokens, which spares most segments the checks themselves."""

from liveqe.compiled import Array, kernel
from liveqe.text.scanner import CAPITALS, LOWERCASE, MIXED, NUMBER, SHAPE, WORD


@kernel
def survey(source: Array, mt: Array) -> tuple[bool, bool]:
    """Whether the MT copies a source that has words, and whether either has a digit."""
    copied, worded, digits = len(source) == len(mt), False, False
    for i in range(len(source)):
        copied = copied and source[i, WORD] == mt[i, WORD]
        worded |= LOWERCASE <= source[i, SHAPE] <= CAPITALS
        digits |= NUMBER <= source[i, SHAPE] <= MIXED
    for i in range(len(mt)):
        digits |= NUMBER <= mt[i, SHAPE] <= MIXED
    return copied and worded, digits
