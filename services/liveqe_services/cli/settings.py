"""Every setting, defined once."""

from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Option

from liveqe.errors import InvalidInput
from liveqe.logs.headers import column_option
from liveqe.logs.reading import Reading
from liveqe.settings import LiveEncoder, ModelName, Policy, Settings
from liveqe.text.languages import pair_fields
from liveqe_services.kafka.cluster import Cluster
lazy from liveqe.trained.model import extras
lazy from liveqe.trained.serving import BaseModels

DEFAULT_FOLDER = Path("liveqe-data")
_ENGINE, _POLICY = Settings(), Policy()
_POSITIVE = {"min": 1}

FORMATS = "JSON Lines, CSV, TSV, xlsx, XLIFF, TMX, PO, the prefix of parallel files, or a folder"
Logs = Annotated[list[Path], Argument(metavar="LOG...", help=f"{FORMATS}.")]
WarmUp = Annotated[list[Path] | None, Option(help="A log to learn first.")]
Model = Annotated[ModelName, Option(help="The default model, or one of the 2014 baselines.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


@dataclass
class Text:
    tokenized: Annotated[bool, "Split text on white space only."] = False


@dataclass
class EngineOptions(Text):
    risk: Annotated[float, "The share of accepted segments that may have needed more than --max-hter."] = (
        _POLICY.risk
    )
    max_hter: Annotated[float, "The highest HTER that counts as fit to accept."] = _POLICY.max_hter
    full_edit_above: Annotated[float, "A higher predicted HTER means full_edit."] = _POLICY.full_edit_above
    audit: Annotated[float, "The share of acceptable segments that goes to an editor all the same."] = (
        _POLICY.audit
    )
    override: Annotated[
        list[str] | None, "The four above for some segments: tenant=acme,pair=en-de,domain=legal,risk=0.05"
    ] = None
    keep_days: Annotated[float, "How long a segment or an early post-edit waits for the other."] = (
        _ENGINE.keep_days
    )
    shard_megabytes: Annotated[int, "The cap on each shard's edit memory."] = _ENGINE.shard_megabytes

    max_shards: Annotated[int, "A tenant's quota of language pairs, in each partition."] = _ENGINE.max_shards
    max_streams: Annotated[int, "Likewise, of streams."] = _ENGINE.max_streams
    max_waiting: Annotated[int, "Likewise, of post-edits that wait for their segment."] = _ENGINE.max_waiting

    def settings(self) -> Settings:
        policy = {name: getattr(self, name) for name in Policy.__struct_fields__}
        values = {name: getattr(self, name) for name in Settings.__struct_fields__ if hasattr(self, name)}
        overrides = [_override(text) for text in self.override or ()]
        try:
            return msgspec.convert(
                {**values, "policy": policy, "overrides": overrides}, Settings, strict=False
            )
        except msgspec.ValidationError as error:
            raise InvalidInput(f"a setting is wrong: {error}") from error


def _override(text: str) -> dict[str, str]:
    items = [item.partition("=") for item in text.split(",")]
    if not all(value for _, _, value in items):
        raise InvalidInput(f"{text!r} is not an override such as domain=legal,risk=0.05")
    values = {key.strip().replace("-", "_"): value.strip() for key, _, value in items}
    return (pair_fields(values.pop("pair")) if "pair" in values else {}) | values


@dataclass
class Input:
    pair: Annotated[str | None, "The languages of rows that name none, such as en-de or en-US:de-DE."] = None
    user: Annotated[str | None, "The editor of rows that name none."] = None
    domain: Annotated[str | None, "The domain of rows that name none."] = None
    tenant: Annotated[str | None, "The tenant of rows that name none."] = None
    engine: Annotated[str | None, "The MT engine of rows that name none."] = None
    column: Annotated[list[str] | None, "FIELD=HEADER, such as mt='Raw output'."] = None
    encoding: Annotated[str, "Of text files. XML names its own."] = "utf-8"
    before: Annotated[
        Path | None, "XLIFF or TMX from before post-editing, or a folder of it, with the MT."
    ] = None
    assume_confirmed: Annotated[bool, "Count XLIFF units that have no state as confirmed."] = False
    memory_as_mt: Annotated[bool, "Count suggestions that are marked as memory matches as MT."] = False

    def reading(self, tokenized: bool = False) -> Reading:
        given = asdict(self)
        return Reading(
            columns=dict(map(column_option, given.pop("column") or ())), tokenized=tokenized, **given
        )


@dataclass
class Base:
    base_model: Annotated[list[Path] | None, "A folder from `liveqe train`; one for each language pair."] = (
        None
    )

    live_encoder: Annotated[
        str | None,
        "An encoder to fine-tune as post-edits come, such as FacebookAI/xlm-roberta-base.",
    ] = None
    encoder_passes: Annotated[int, "How often it reads each post-edit.", _POSITIVE] = LiveEncoder("").passes

    def models(self, tokenized: bool) -> BaseModels | None:
        return BaseModels(self.base_model, tokenized) if self.base_model else None

    def encoder(self) -> LiveEncoder | None:
        if not self.live_encoder:
            return None
        if self.base_model:
            raise InvalidInput("give --base-model or --live-encoder, not both")
        with extras():
            import_module("liveqe.trained.pretrained")
        return LiveEncoder(self.live_encoder, self.encoder_passes)


@dataclass
class KafkaOptions:
    kafka: Annotated[str | None, "Kafka's brokers, as HOST:PORT with commas between."] = None
    topic_prefix: Annotated[str, "What the topics' names start with, and the consumer group."] = (
        Cluster.prefix
    )
    kafka_tls: Annotated[bool, "Use TLS, trusting the system's authorities."] = False
    kafka_ca: Annotated[Path | None, "Use TLS, trusting this PEM file."] = None
    kafka_cert: Annotated[Path | None, "A client certificate in PEM."] = None
    kafka_key: Annotated[Path | None, "Its key."] = None
    kafka_sasl: Annotated[str, "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."] = Cluster.sasl_mechanism
    kafka_user: Annotated[str | None, "Use SASL as this user."] = None
    kafka_password: Annotated[str | None, "Better given as LIVEQE_KAFKA_PASSWORD."] = None

    def cluster(self) -> Cluster | None:
        tls = self.kafka_tls, self.kafka_ca, self.kafka_cert, self.kafka_key
        sasl = self.kafka_sasl, self.kafka_user, self.kafka_password
        return Cluster(self.kafka, self.topic_prefix, *tls, *sasl) if self.kafka else None


@dataclass
class Where(KafkaOptions):
    data: Annotated[Path | None, f"The data folder, if there is no Kafka.  [default: {DEFAULT_FOLDER}]"] = (
        None
    )

    def place(self) -> Cluster | Path:
        if self.kafka and self.data:
            raise InvalidInput("give --kafka or --data, not both")
        return self.cluster() or self.data or DEFAULT_FOLDER


@dataclass
class Remote:
    url: Annotated[str | None, "A running server, such as http://127.0.0.1:8080."] = None
    api_token: Annotated[str | None, "Its token, better given as LIVEQE_API_TOKEN."] = None


@dataclass
class ServerOptions:
    listen: Annotated[str, "HOST:PORT of the HTTP API. Any host but loopback needs tokens."] = (
        "127.0.0.1:8080"
    )
    token: Annotated[list[str] | None, "An operator's API token, better given as LIVEQE_TOKEN."] = None
    tenant_token: Annotated[list[str] | None, "TENANT=TOKEN, better given as LIVEQE_TENANT_TOKEN."] = None
    partitions: Annotated[
        int | None, "Of new topics. It cannot be changed later.  [default: 8]", _POSITIVE
    ] = None
    replication: Annotated[int | None, "Of new topics.  [default: 3, or all brokers if fewer]", _POSITIVE] = (
        None
    )
    checkpoint_events: Annotated[int, "Write a checkpoint after this many events.", _POSITIVE] = 30_000
    checkpoint_seconds: Annotated[
        float, "And after this long, if anything has changed.", {"min": 1, "max": 86_400}
    ] = 300
    grace_seconds: Annotated[float, "How long unused checkpoint chunks stay in Kafka.", {"min": 0}] = 300
    request_seconds: Annotated[float, "How long an HTTP request waits for its answer.", _POSITIVE] = 30
    stuck_seconds: Annotated[float, "A worker exits after this long without progress.", _POSITIVE] = 90
