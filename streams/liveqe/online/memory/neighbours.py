"""Aligns an MT with what editors wrote for like sources: APE-based QE (Martins et al. 2017), made online."""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.labels.alignment import align
from liveqe.online.memory.habits import USER
from liveqe.online.memory.sentences import HTER, HTER_SCALE, OWNER, parts, short
from liveqe.online.memory.signals import put
from liveqe.text.scanner import FORM

MATCHED, PRESENT, PAIRED, MISSING = range(4)
VOTES = 9
SUMMARY = 12


@kernel
def _forms(tokens: Array) -> Array:
    forms = np.empty(len(tokens), np.int64)
    for j in range(len(tokens)):
        forms[j] = short(tokens[j, FORM])
    return forms


@kernel
def _agreement(mt: Array, other: Array) -> tuple[float, Array, Array]:
    """The edit rate to another sentence, each word's equal partner there, and how it fares."""
    edits, partner, missing = align(mt, other)
    rows = np.zeros((len(mt) + 1, 4), np.float32)
    for j in range(len(mt)):
        if partner[j] >= 0 and other[partner[j]] != mt[j]:
            partner[j] = -1
        rows[j, MATCHED] = partner[j] >= 0
        middle = j * len(other) // len(mt)
        for i in range(max(0, middle - 48), min(len(other), middle + 48)):
            if other[i] == mt[j]:
                rows[j, PRESENT] = 1
                rows[j, PAIRED] = max(rows[j, PAIRED], (other[i - 1] == mt[j - 1]) if i and j else i == j)
    for j in range(len(mt) + 1):
        rows[j, MISSING] = missing[j] > 0
    return min(1.0, edits / max(1, len(other))), partner, rows


@kernel
def against_reference(mt: Array, reference: Array) -> Array:
    """Features of each word against a pseudo-reference."""
    rate, _, agreement = _agreement(_forms(mt), _forms(reference))
    rows = np.empty((len(agreement), 6), np.float32)
    for j in range(len(rows)):
        matched, present, paired, missing = agreement[j]
        put(rows[j], 0, (0.5, 2 * rate - 1, matched - 0.5, present - 0.5, paired - 0.5, 1.0 * missing))
    return rows


@kernel
def against_neighbours(
    mt: Array, ring: Array, places: Array, similarity: Array, contexts: Array
) -> tuple[Array, Array, bool]:
    """Features of each word and of the sentence, and whether an editor has delivered this very text."""
    forms, rows = _forms(mt), np.zeros((len(mt) + 1, 2 * VOTES), np.float32)
    summary, approved = np.zeros(SUMMARY, np.float32), False
    total = best = nearest = mean_rate = mean_hter = gain = exact = own = 0.0
    for n in range(len(places)):
        _, their_mt, tags, their_edit = parts(ring, places[n])
        rate, _, edited = _agreement(forms, their_edit.astype(np.int64))
        mt_rate, partner, offered = _agreement(forms, their_mt.astype(np.int64))
        same_editor = ring[places[n] + OWNER] == short(contexts[USER])
        hter = ring[places[n] + HTER] / HTER_SCALE
        weight = similarity[n] ** 3 * (1.2 - min(rate, mt_rate)) ** 2 * (1 + same_editor)
        for j in range(len(rows)):
            tag = tags[partner[j]] if j < len(mt) and partner[j] >= 0 else -1
            votes = (
                edited[j, MATCHED] - 0.5, edited[j, PRESENT] - 0.5, edited[j, PAIRED] - 0.5,
                1.0 * edited[j, MISSING],
                1.0 * (tag in (0, 2)), 1.0 * (tag in (1, 3)), 1.0 * (tag >= 2),
                1.0 * edited[j, PRESENT] - offered[j, PRESENT], 1.0 * edited[j, PAIRED] - offered[j, PAIRED],
            )  # fmt: skip
            for k in range(VOTES):
                rows[j, k] += weight * votes[k]
                rows[j, VOTES + k] = 2 * similarity[n] * votes[k] if weight > best else rows[j, VOTES + k]
        if weight > best:
            best = weight
            put(
                summary,
                0,
                (
                    2 * similarity[n] ** 2,
                    4 * similarity[n] ** 2 * (rate - 0.3),
                    4 * similarity[n] ** 2 * (mt_rate - 0.3),
                    4 * similarity[n] * (1 - mt_rate) * (hter - 0.25),
                ),
            )
        total, nearest = total + weight, max(nearest, similarity[n] * (1 - rate))
        mean_rate += weight * (rate - 0.3)
        mean_hter += weight * (hter - 0.25)
        gain += weight * (rate - mt_rate)
        exact += similarity[n] == 1
        if similarity[n] == 1 and rate == 0:
            approved, own = True, max(own, same_editor)
    for j in range(len(rows)):
        for k in range(VOTES):
            rows[j, k] *= 2 / (total + 0.1)
    k = put(
        summary, 4, (4 * mean_rate / (total + 0.1), 4 * mean_hter / (total + 0.1), 4 * gain / (total + 0.1))
    )
    put(summary, k, (np.sqrt(total), 2 * nearest**2, np.sqrt(exact / 2), 1.0 * approved, own))
    return rows, summary.reshape(1, -1), approved
