"""The records that platforms send and receive."""

from typing import Annotated, Any, Literal, get_args

import msgspec

SCHEMA_VERSION = 1
MAX_NAME_CHARACTERS = 512

Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME_CHARACTERS)]
RequiredName = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_CHARACTERS)]
Origin = Literal["mt", "tm", "locked"]
Cause = Literal["invalid", "ambiguous", "expired", "quota", "failed"]
CAUSES = get_args(Cause)
Decision = Literal["accept", "light_edit", "full_edit"]


class Identity(msgspec.Struct, kw_only=True):
    """What names a segment. Every record carries it as it was sent."""

    segment_id: RequiredName
    source_lang: RequiredName
    target_lang: RequiredName
    tenant: Name | None = None
    document: Name | None = None


class _Described(Identity, kw_only=True, omit_defaults=True):
    domain: Name | None = None
    engine: Name | None = None
    origin: Origin | None = None
    pseudo_reference: str | None = None
    timestamp: float | Name | None = None
    metadata: Any = None


class Segment(_Described, kw_only=True):
    """A machine translation to be scored."""

    source: str
    mt: str
    user: Name | None = None


class PostEdit(_Described, kw_only=True):
    """An editor's version of a segment. With `source` and `mt` it stands alone, and is a row of a log.

    `shown` is the text that the editor started from, if it was the MT with suggestions applied.
    """

    user: RequiredName
    post_edit: str
    source: str | None = None
    mt: str | None = None
    prediction_id: Name | None = None
    revision: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] | None = None
    reviewed: bool | None = True
    seconds: Annotated[float, msgspec.Meta(ge=0, le=1e12)] | None = None
    shown: str | None = None

    def __post_init__(self) -> None:
        self.reviewed = self.reviewed is not False  # null is the same as absent

    def segment(self) -> Segment:
        """The segment that this post-edit carries."""
        return msgspec.convert(self, Segment, from_attributes=True)


class Word(msgspec.Struct, gc=False):
    """A token of the MT or of the source. The offsets count code points of the string as sent."""

    text: str
    start: int
    end: int
    p_bad: float
    tag: str


class Reason(msgspec.Struct, frozen=True, omit_defaults=True):
    """Why a segment was not accepted. A span counts code points of the text that `side` names.

    `needed` is about how many more post-edits would do, where too few are the cause.
    """

    kind: str
    message: str
    side: Literal["source", "mt"] | None = None
    start: int | None = None
    end: int | None = None
    needed: int | None = None


class Suggestion(msgspec.Struct, gc=False):
    """A likely fix: `text` in the place of a span of the MT. `support` counts the post-edits behind it."""

    start: int
    end: int
    text: str
    p: float
    support: int


class Prediction(Identity, kw_only=True):
    """How much a segment will be edited. The 2014 baselines leave the fields from `interval` on null."""

    schema_version: int = SCHEMA_VERSION
    prediction_id: str
    user: str | None
    domain: str | None
    metadata: Any
    model: str
    learned_from: int
    hter: float
    flags: list[str]
    interval: tuple[float, float] | None = None
    p_no_edit: float | None = None
    decision: Decision | None = None
    words: list[Word] | None = None
    gaps: list[float] | None = None
    reasons: list[Reason] = []
    expected_hter: float | None = None
    seconds: float | None = None
    seconds_spread: float | None = None
    suggestions: list[Suggestion] = []
    suggested: str | None = None
    source_words: list[Word] | None = None


class Label(Identity, kw_only=True):
    """How much a segment was edited, beside what had been predicted."""

    schema_version: int = SCHEMA_VERSION
    prediction_id: str
    user: str
    domain: str | None
    hter: float
    predicted_hter: float
    tags: list[str]
    gaps: list[str]


class Position(msgspec.Struct, frozen=True):
    """Where an event stood in an input topic, and when the broker or else a worker took it, in seconds.

    `log` changes when the topic is made anew. The worker has read without a gap from the offset `since`.
    """

    topic: str
    partition: int
    offset: int
    time: float
    log: str = ""
    since: int = 0


class Rejected(msgspec.Struct, kw_only=True):
    """An event that cannot be used. `origin` is null if it came over HTTP."""

    schema_version: int = SCHEMA_VERSION
    cause: Cause
    reason: str
    origin: Position | None
    first_bytes: str


def identity_of(record: Identity) -> dict[str, Any]:
    """The identity's fields, to pass on to another record."""
    return {
        "segment_id": record.segment_id,
        "source_lang": record.source_lang,
        "target_lang": record.target_lang,
        "tenant": record.tenant,
        "document": record.document,
    }


def key_of(record: Identity) -> bytes:
    """The message key of a segment's outputs."""
    return msgspec.json.encode(
        (record.tenant, record.source_lang, record.target_lang, record.document, record.segment_id)
    )
