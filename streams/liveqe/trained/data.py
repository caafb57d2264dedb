"""Reads logs and parallel files as labelled samples."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from liveqe.engine.names import ShardName, shard_named
from liveqe.errors import InvalidInput
from liveqe.labels.ter import BAD_GAP, BAD_WORD, compare
from liveqe.logs.gold import tags_of
from liveqe.logs.log import Log, Tally
from liveqe.logs.reading import Reading, Row, bad
from liveqe.trained.samples import Labelled, Text


class Data(NamedTuple):
    rows: list[Labelled]
    shards: list[ShardName]
    tally: Tally


def read_data(paths: Iterable[Path], reading: Reading) -> Data:
    """Gold labels win over those from the post-edit. Text with gold tags is split on white space."""
    log, rows = Log(paths, Row, replace(reading, gold=True)), []
    shards: dict[ShardName, None] = {}
    for place, row in log:
        if row.origin != "locked" and (row.reviewed or row.gold_tags is not None):
            try:
                rows.append(_labelled(row, reading.tokenized or row.gold_tags is not None))
                shards[shard_named(row)] = None
            except InvalidInput as error:
                log.tally.read -= 1
                log.skip(place, bad(error))
    if not rows:
        raise InvalidInput(f"no row has a post-edit or tags. {log.tally}")
    return Data(rows, list(shards), log.tally)


def _labelled(row: Row, tokenized: bool) -> Labelled:
    source, mt = Text.of(row.source or "", tokenized), Text.of(row.mt or "", tokenized)
    post_edit, gaps, hter = None, None, None
    if row.reviewed:
        post_edit = Text.of(row.post_edit, tokenized)
        edits = compare(mt.tokens, post_edit.tokens)
        words, gaps, hter = edits.bad[:-1, BAD_WORD].copy(), edits.bad[:, BAD_GAP].copy(), edits.hter
    if row.gold_tags is not None:
        words, gold_gaps = tags_of(row.gold_tags, len(mt))
        gaps = gaps if gold_gaps is None else gold_gaps
    if row.gold_hter is not None:
        hter = row.gold_hter
    elif hter is None:
        hter = float(np.sum(words) / max(1, len(words)))
    return Labelled(source, mt, words, gaps, hter, post_edit)
