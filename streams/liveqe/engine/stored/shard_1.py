"""A shard at format 1. It is released: never change these types."""

import msgspec

from liveqe.compiled import Array


class Mean(msgspec.Struct, tag="mean"):
    count: int
    total: float


class Pa(msgspec.Struct, tag="pa"):
    c: float
    epsilon: float
    first_c: float
    count: int
    weights: dict[int, float]


class Osvr(msgspec.Struct, tag="osvr"):
    c: float
    epsilon: float
    gamma: float
    kernel: str
    budget: int
    seen: int
    bias: float
    support_size: int
    points: Array
    gram: Array
    factor: Array
    duals: Array
    support: Array


class Experts(msgspec.Struct):
    pa: Pa
    osvr: Osvr
    mean: Mean
    regrets: tuple[float, float, float]


class Editor(msgspec.Struct):
    salt: int
    streams: dict[str, Experts]
    post_edits: int
    rewrites: int
    recent: float


class Editors(msgspec.Struct):
    known: dict[str, Editor]
    post_edits: int
    rewrites: int
    forgotten: int


class Logistic(msgspec.Struct):
    weights: Array
    curvature: Array


class Blend(msgspec.Struct):
    words: Logistic
    gaps: Logistic
    sentence: Logistic


class Adaptive(msgspec.Struct, tag="adaptive"):
    networks: tuple[Array, Array]
    memory: tuple[Array, Array, Array, Array, Array, Array, Array]
    moments: Array
    editors: Editors
    level: float
    tag_counts: Array
    tag_threshold: float
    blends: dict[str, Blend]
    max_bytes: int
    learned: int
    version: int


class Gate(msgspec.Struct):
    evidence: Array  # for each bin of p_over: the weight, the weight over the limit, and the squared weights
    accepted: float
    audited: float


class Gates(msgspec.Struct):
    gates: dict[float, dict[str, Gate]]


class Score(msgspec.Struct):
    errors: list[float]
    recent: list[float]
    post_edits: int
    hter: float
    predicted: float
    accepted: int
    accepted_over_limit: int


class Baseline(msgspec.Struct, tag="baseline"):
    name: str
    corpus: tuple[Array, Array, Array]
    moments: Array
    streams: dict[str, dict[str, Pa | Osvr | Mean]]
    learned: int
    max_bytes: int


class Shard(msgspec.Struct):
    tenant: str | None
    source_lang: str
    target_lang: str
    model: Adaptive | Baseline
    gates: Gates
    scores: dict[str, dict[str, Score]]
    predictions: int
