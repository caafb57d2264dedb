"""An engine's shards, by name."""

from functools import lru_cache

from liveqe.engine import quotas
from liveqe.engine.names import Addressed, shard_named, shard_of
from liveqe.engine.shard import Shard
from liveqe.online.adaptive import Adaptive
from liveqe.online.baseline import Baseline
from liveqe.settings import ModelName, Settings


class Shards(dict[bytes, Shard]):
    def __init__(self, model: ModelName) -> None:
        self.changed: set[bytes] = set()  # those that the next checkpoint must write
        self._model, self._settings = model, Settings()
        self._blank = lru_cache(maxsize=4)(self._new)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        for name, shard in self.items():
            self.install(name, shard)

    def install(self, name: bytes, shard: Shard) -> None:
        shard.model.limit(self._settings.shard_megabytes * 2**20)
        self[name] = shard
        self.changed.add(name)

    def to_read(self, record: Addressed) -> Shard:
        """A blank one stands in for a shard that does not exist."""
        return self.get(shard_of(record)) or self._blank(*shard_named(record))

    def to_change(self, record: Addressed) -> Shard:
        name = shard_of(record)
        if name not in self:
            quotas.check_shards(self._settings, self.values(), record.tenant or None)
            self[name] = self._new(*shard_named(record))
        self.changed.add(name)
        return self[name]

    def admit_stream(self, record: Addressed, user: str, domain: str | None) -> None:
        shard = self.get(shard_of(record))
        if shard is None or (shard.spelling(domain) or "") not in shard.scores.get(user, ()):
            quotas.check_streams(self._settings, self.values(), record.tenant or None)

    def forget(self, editor: bytes) -> int:
        streams = {name: shard.forget(editor) for name, shard in self.items()}
        self.changed.update(name for name, count in streams.items() if count)
        return sum(streams.values())

    def _new(self, tenant: str | None, source_lang: str, target_lang: str) -> Shard:
        model = Adaptive() if self._model == "adaptive" else Baseline(self._model)
        model.limit(self._settings.shard_megabytes * 2**20)
        return Shard(tenant, source_lang, target_lang, model)
