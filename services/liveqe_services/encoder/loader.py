"""Keeps a worker's intake on the snapshots that should serve, whichever worker has trained them."""

import asyncio
import logging

from liveqe.errors import DamagedState
from liveqe.trained.live.scoring import LiveModels
from liveqe.trained.live.snapshot import Snapshot
from liveqe_services.worker.shelf import Card, Shelf

log = logging.getLogger(__name__)


class Loader:
    def __init__(self, shelf: Shelf, models: LiveModels) -> None:
        self.shelf, self.models, self.encoder = shelf, models, models.backbone.fingerprint

    async def refresh(self) -> None:
        """Scoring goes on meanwhile, with the snapshots that it has."""
        contents, own = await self.shelf.contents(), self.models.own
        for shard in contents.keys() | own.keys():
            card = contents[shard].serving(self.encoder)
            if card is None:
                own.pop(shard, None)
            elif (shard not in own or own[shard].name != card.name) and (snapshot := await self.fetch(card)):
                await asyncio.to_thread(self.models.serve, shard, snapshot)
                log.info("%s-%s of tenant %r now has %s", *shard[1:], shard[0], card.name)

    async def fetch(self, card: Card) -> Snapshot | None:
        """A damaged snapshot is removed, so that the one before it serves."""
        try:
            return Snapshot(card.number, card.name, await self.shelf.data(card))
        except DamagedState as error:
            log.warning("The snapshot %s cannot be read: %s", card.name, error)
            await self.shelf.remove([card])
            return None
