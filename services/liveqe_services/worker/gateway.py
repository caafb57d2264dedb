"""What can be asked of the service. Each call goes to the partitions that it concerns, whoever owns them."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from liveqe.engine import journal
from liveqe.engine.answers import Refusal
from liveqe.engine.names import editor_of, partition_of, shard_of, tenant_of
from liveqe.engine.scores import Stream
from liveqe.engine.stored import records
from liveqe.engine.stored import settings as stored
from liveqe.engine.stored.records import Arrival, Pair, Record
from liveqe.engine.stored.settings import converted
from liveqe.engine.stored.units import Terms
from liveqe.engine.tenants import packed
from liveqe.errors import InvalidInput
from liveqe.glossary.entries import Glossary
from liveqe.settings import OwnPolicy, Settings
from liveqe_services.worker import imports, questions
from liveqe_services.worker.requests import Request, Requests
from liveqe_services.worker.shelf import open_shelf


def by_partition(sized: Sequence[tuple[Arrival | Pair, int]], partitions: int) -> dict[int, list[int]]:
    """The places of the items that belong to each journal partition, in order."""
    places = defaultdict(list)
    for place, (item, _) in enumerate(sized):
        places[partition_of(shard_of(item.event if isinstance(item, Arrival) else item), partitions)].append(
            place
        )
    return places


class Gateway(Requests):
    async def submit(self, sized: Sequence[tuple[Arrival, int]]) -> list[msgspec.Raw]:
        """The answer to each arrival, as JSON. Each comes with its size in bytes."""
        return await self._spread(sized, records.Events)

    async def score(self, sized: Sequence[tuple[Arrival, int]]) -> list[msgspec.Raw]:
        """As `submit`, for segments that are not to be kept."""
        return await self._spread(sized, questions.Score)

    async def study(self, pairs: Sequence[Pair]) -> list[str | None]:
        """Teaches the pairs of a translation memory. Returns the error of each, if it has one."""
        answers = await self._spread(
            [(pair, len(msgspec.json.encode(pair))) for pair in pairs], records.Study
        )
        refusals = (msgspec.json.decode(answer, type=Refusal | None) for answer in answers)
        return [refusal.error if refusal else None for refusal in refusals]

    async def streams(self, tenant: str | None = None) -> list[Stream]:
        """One tenant's, or without a tenant, all."""
        asked = (self.request(number, questions.Streams(tenant)) for number in range(self.backend.partitions))
        return [
            msgspec.json.decode(raw, type=Stream) for found in await asyncio.gather(*asked) for raw in found
        ]

    async def policy(self, tenant: str | None) -> OwnPolicy:
        """The policy that is in force for a tenant, whoever has set it."""
        (answer,) = await self.request(0, questions.PolicyOf(tenant or None))
        return msgspec.json.decode(answer, type=OwnPolicy)

    async def set_policy(self, tenant: str | None, changes: OwnPolicy, named: Sequence[str]) -> None:
        """Changes the `named` fields. One that is None goes back to the workers' settings."""
        own = converted(changes, stored.OwnPolicy)
        await self._everywhere(records.SetPolicy(tenant or None, own, list(named)))

    async def set_glossary(self, tenant: str | None, domain: str | None, glossary: Glossary) -> int:
        """Replaces a tenant's general glossary, or a domain's. Returns the number of its entries."""
        terms = Terms(tenant or None, domain or None, await asyncio.to_thread(packed, glossary))
        for piece in imports.pieces_of([terms], "merge", tenant or None):
            await self._everywhere(piece)
        return len(glossary.entries)

    async def configure(self, settings: Settings) -> None:
        """They hold for all that is journalled from now on. No owner needs to be running."""
        raw = journal.encode(records.Configure(converted(settings, stored.Settings)))
        await asyncio.gather(*(self.backend.append(number, raw) for number in range(self.backend.partitions)))

    async def applied(self, partition: int) -> None:
        """Returns when the owner has applied all that the partition's journal holds now."""
        await self._command(partition, records.Tick())

    async def forget(self, tenant: str | None, user: str) -> int:
        """Returns when every partition has erased the editor, with the number of streams that they had."""
        return await self._erase(records.Erase(editor := editor_of(tenant, user)), editor)

    async def forget_tenant(self, tenant: str) -> int:
        """Returns when every partition has erased the tenant, with the number of shards that it had."""
        return await self._erase(records.EraseTenant(tenant), tenant_of(tenant), tenant)

    async def adopt(self, path: Path, tenant: str | None = None, rollback: bool = False) -> int:
        """Imports an export. Returns the number of shards that were taken in."""
        pieces = imports.records_of(
            path, self.backend.partitions, "rollback" if rollback else "merge", tenant or None
        )
        return sum([await self._command(partition, piece) for partition, piece in pieces])

    async def _spread[Item: Arrival | Pair](
        self, sized: Sequence[tuple[Item, int]], request_of: Callable[[list[Item]], Request]
    ) -> list[msgspec.Raw]:
        answers = [msgspec.Raw()] * len(sized)

        async def send(partition: int, places: list[int]) -> None:
            remaining = iter(places)
            for batch in journal.batches(sized[place] for place in places):
                for answer in await self.request(partition, request_of(batch)):
                    answers[next(remaining)] = answer

        await asyncio.gather(*(send(*item) for item in by_partition(sized, self.backend.partitions).items()))
        return answers

    async def _erase(self, record: Record, name: bytes, tenant: str | None = None) -> int:
        count = await self._everywhere(record)
        async with open_shelf(self.backend) as shelf:
            if shelf:
                await shelf.erase(name, tenant)
        return count

    async def _everywhere(self, record: Record) -> int:
        return sum(await asyncio.gather(*(self._command(n, record) for n in range(self.backend.partitions))))

    async def _command(self, partition: int, record: Record) -> int:
        """Returns the count that the record is answered with, if any."""
        (raw,) = await self.request(partition, record)
        answer = msgspec.json.decode(raw, type=Refusal | int | None)
        if isinstance(answer, Refusal):
            raise InvalidInput(answer.error)
        return answer or 0
