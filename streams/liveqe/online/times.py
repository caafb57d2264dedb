"""What an editing time counts for. A clock also runs during breaks."""

from math import log

ALLOWANCE, PER_WORD = 30, 6  # a segment counts for at most so many seconds, and so many for each source word
SHORTEST = 1.0  # seconds; less is noise
MAX_SURPRISE = 1.5  # so that a break or a slip of the clock teaches little


def cap(words: int, per_word: float = PER_WORD) -> float:
    return ALLOWANCE + per_word * words


def counted(seconds: float, words: int) -> float:
    """
    >>> counted(0.2, 10), counted(45.0, 10), counted(3600.0, 10)
    (1.0, 45.0, 90)
    """
    most = cap(words)
    return SHORTEST if seconds < SHORTEST else seconds if seconds < most else most


def surprise(seconds: float, predicted: float) -> float:
    """The logarithm of their ratio, within bounds."""
    return max(-MAX_SURPRISE, min(MAX_SURPRISE, log(seconds / predicted)))
