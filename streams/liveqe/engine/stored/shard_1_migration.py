"""From a shard at format 1 to the plain fields of one at format 2. It uses no live class, as those change."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain
from math import exp
from typing import Any

import msgspec
import numpy as np

from liveqe import codec
from liveqe.compiled import Array
from liveqe.engine.stored import shard_1 as old
from liveqe.engine.stored.shard_1_weights import named_parts

RECENT, WINDOW = 0.98, 6_000  # of a stream's errors and a gate's samples
USUAL_HTER = 0.15  # at this mean, about a third of the segments are left unchanged


def from_format_1(parts: Sequence[codec.Part]) -> dict[str, Any]:
    """Domains that differ only in case are merged, under the spelling with the most post-edits."""
    shard = codec.decode(parts, old.Shard)
    model, sizes = shard.model, Counter[str]()
    for domains in shard.scores.values():
        sizes.update({domain: score.post_edits for domain, score in domains.items()})
    spellings = {name.casefold(): name for name, _ in reversed(sizes.most_common()) if name}

    def merged[Value](domains: dict[str, Value], merge: Callable[[Value, Value], Value]) -> dict[str, Value]:
        """`merge` gets the more used spelling's value first."""
        found: dict[str, Value] = {}
        for name in sorted(domains, key=lambda name: -sizes[name]):
            usual = spellings.setdefault(name.casefold(), name) if name else ""
            found[usual] = merge(found[usual], domains[name]) if usual in found else domains[name]
        return found

    sections: dict[str, Any] = {
        "scores": {user: merged(each, _scores) for user, each in shard.scores.items()}
    }
    if isinstance(model, old.Baseline):
        streams = {user: merged(each, lambda a, b: a) for user, each in model.streams.items()}
        kept = {name: getattr(model, name) for name in ("name", "corpus", "moments", "learned")}
        sections["baseline"] = kept | {"streams": streams}
    else:
        for editor in model.editors.known.values():
            editor.streams = merged(editor.streams, _experts)
        gates = {}
        for limit, domains_gates in shard.gates.gates.items():
            evidence = {name: gate.evidence for name, gate in domains_gates.items()}
            for domain, each in (merged(evidence, np.add) | {"": reduce(np.add, evidence.values())}).items():
                gates[f"{limit:g}\0{domain}"] = _gate(each)
        sections |= named_parts(model.memory, model.networks, model.moments)
        sections["words"] |= {"counts": model.tag_counts, "threshold": model.tag_threshold}
        sections |= {
            "editors": _editors(model.editors),
            "hter": {
                "streams": {each.salt: each.streams for each in model.editors.known.values()},
                "level": model.level,
            },
            "blend": {"blends": model.blends},
            "decision": {"gates": {"named": gates, "engines": []}, "doubted": []},
        }
    return {
        name: getattr(shard, name) for name in ("tenant", "source_lang", "target_lang", "predictions")
    } | {
        "format": 2,
        "spellings": spellings,
        "learned": model.learned,
        "sections": {name: {"version": 1, "state": state} for name, state in sections.items()},
    }


def _scores(a: old.Score, b: old.Score) -> old.Score:
    total = old.Score(
        *(np.add(x, y).tolist() for x, y in zip(*map(msgspec.structs.astuple, (a, b)), strict=True))
    )
    weights = [1 - RECENT**each.post_edits for each in (total, a, b)]
    total.recent = [error * weights[0] / (weights[1] + weights[2]) for error in total.recent]
    return total


def _experts(a: old.Experts, b: old.Experts) -> old.Experts:
    return msgspec.structs.replace(a, mean=old.Mean(a.mean.count + b.mean.count, a.mean.total + b.mean.total))


def _editors(editors: old.Editors) -> dict[str, Any]:
    """Format 1 did not count unchanged segments, so their share is estimated from the mean HTER."""

    def tally(streams: Iterable[old.Experts], rewrites: int = 0) -> dict[str, int]:
        means = [stream.mean for stream in streams]
        untouched = sum(each.count * exp(-each.total / each.count / USUAL_HTER) for each in means)
        return {
            "post_edits": sum(each.count for each in means),
            "rewrites": rewrites,
            "untouched": round(untouched),
        }

    known, domains = {}, defaultdict(list)
    for user, each in editors.known.items():
        for domain, stream in each.streams.items():
            domains[domain].append(stream)
        known[user] = tally(each.streams.values(), each.rewrites) | {
            "salt": each.salt,
            "domains": {domain: tally([stream]) for domain, stream in each.streams.items()},
            "hter": sum(stream.mean.total for stream in each.streams.values()),
            "recent": each.recent,
            "unread": 0.0,
            "run": 0,
            "domain": "",
        }
    return tally(chain(*domains.values()), editors.rewrites) | {
        "known": known,
        "domains": {domain: tally(streams) for domain, streams in domains.items()},
        "forgotten": editors.forgotten,
    }


def _gate(evidence: Array) -> dict[str, Any]:
    """Each bin becomes as many samples as it had in effect. They name no editor, and the gate no engine."""
    seen, over, squares = evidence[:, evidence[0] > 0.5]
    counts = seen**2 / squares
    counts = np.maximum(1, (counts * min(1, (WINDOW - len(counts)) / max(1, counts.sum())))).astype(int)
    p_over = (np.flatnonzero(evidence[0] > 0.5) + 0.5) / evidence.shape[1]
    samples = np.repeat(np.column_stack([p_over, over / seen, seen / counts, 0 * seen]), counts, axis=0)
    samples = samples[np.random.default_rng(0).permutation(len(samples))]
    return {
        "samples": samples,
        "count": len(samples),
        "fitted": 0,
        "curves": np.zeros((0, 3, 200), np.float32),
    } | {
        "leader": 0,
        "alarm": 0.0,
        "accepted": 0.0,
        "audited": 0.0,
    }
