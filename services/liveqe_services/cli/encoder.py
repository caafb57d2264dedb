"""`liveqe encoder`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from typer import Option

from liveqe.errors import InvalidInput
from liveqe.events import Identity
from liveqe.text.languages import pair_fields
from liveqe_services.cli.settings import Where
from liveqe_services.cli.terminal import print_table, run
lazy from liveqe.engine.names import ShardName, shard_named
lazy from liveqe_services.deployment import open_for_reading
lazy from liveqe_services.worker.shelf import Hold, Shelf, open_shelf

_HEADER = "shard", "snapshot", "state", "made", "post-edits", "loss", "its rival's"


@dataclass
class Which:
    pair: Annotated[str | None, "The shard's languages, such as en-de."] = None
    tenant: Annotated[str | None, "Its tenant, if the events name one."] = None

    def shard(self) -> ShardName:
        if not self.pair:
            raise InvalidInput("name the shard's languages with --pair, such as --pair en-de")
        return shard_named(Identity(segment_id="", tenant=self.tenant, **pair_fields(self.pair)))


@asynccontextmanager
async def _shelf(where: Where) -> AsyncIterator[Shelf]:
    async with open_for_reading(where.place()) as backend, open_shelf(backend) as shelf:
        if shelf is None:
            raise InvalidInput("this service has never run with --live-encoder")
        yield shelf


def show(where: Where) -> None:
    """Print each shard's snapshots, with their trials. Servers may keep running."""

    async def rows() -> list[list[str]]:
        async with _shelf(where) as shelf:
            contents = await shelf.contents()
        found = []
        for (tenant, source, target), versions in sorted(contents.items(), key=str):
            shard, serving = f"{tenant or ''} {source}-{target}".strip(), versions.serving()
            state = "held" if versions.holds else "serving"
            found += [[shard, "none", state]] * (serving is None)
            for card in versions.cards:
                made = f"{datetime.fromtimestamp(card.time, UTC):%Y-%m-%d %H:%M} UTC"
                figures = f"{card.standing.learned:,}", f"{card.loss:.4f}", f"{card.former_loss:.4f}"
                found.append([shard, card.name, state * (card is serving), made, *figures])
        return found

    print_table("The live encoder's snapshots", _HEADER, run(rows()), 4)


def rollback(
    where: Where,
    which: Which,
    to: Annotated[
        int | None, Option(min=0, help="The number after the @. 0 is no encoder.  [default: the one before]")
    ] = None,
) -> None:
    """Put an earlier snapshot into service, and hold it there. Servers may keep running."""

    async def hold() -> int:
        async with _shelf(where) as shelf:
            versions = (await shelf.contents())[shard]
            numbers, serving = [0, *(card.number for card in versions.cards)], versions.serving()
            if not versions.cards:
                raise InvalidInput("this shard has no snapshots: check --pair and --tenant")
            earlier = (number for number in numbers if serving and number < serving.number)
            new = Hold(shard, max(earlier, default=0) if to is None else to)
            if new.number not in numbers:
                raise InvalidInput(f"the shard has only these snapshots: {', '.join(map(str, numbers))}")
            if new not in versions.holds:
                await shelf.put(new)
            await shelf.remove(old for old in versions.holds if old != new)
            return new.number

    shard = which.shard()
    print(f"Snapshot {run(hold())} serves until `liveqe encoder resume`.")


def resume(where: Where, which: Which) -> None:
    """End a rollback: remove the later snapshots, and train on from the one in service."""

    async def release() -> None:
        async with _shelf(where) as shelf:
            versions = (await shelf.contents())[shard]
            if not versions.holds:
                raise InvalidInput("this shard has not been rolled back: check --pair and --tenant")
            await shelf.remove(card for card in versions.cards if card.number > versions.holds[0].number)
            await shelf.remove(versions.holds)

    shard = which.shard()
    run(release())
    print("Training goes on.")
