"""`liveqe memory import`."""

import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument

from liveqe.errors import InvalidInput
from liveqe_services.cli.settings import Input, Remote, Where
from liveqe_services.cli.terminal import bar, progress, run
lazy from liveqe.engine.stored.records import Pair
lazy from liveqe.logs import reading
lazy from liveqe.logs.log import Log
lazy from liveqe_services.deployment import open_gateway
lazy from liveqe_services.http.client import ApiClient

# A batch holds up its partition's segments while it is learned, so batches are small and go one at a time.
BATCH_PAIRS = 250
BATCH_CHARACTERS = 100_000
MAX_ERRORS_SHOWN = 5

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="TMX, XLIFF, PO, a table with source and target, or a folder."),
]


def import_memory(files: Files, where: Where, remote: Remote, given: Input) -> None:
    """Teach a service a translation memory. Its pairs are no post-edits, and no evidence for accept."""
    log = Log(files, reading.Pair, given.reading())
    total = sum(1 for _ in progress(log, "Reading"))  # so a file that cannot be read changes nothing
    print(log.tally, file=sys.stderr)

    async def over_http() -> int:
        api = ApiClient(remote.url or "", remote.api_token)

        async def study(pairs: list[Pair]) -> list[str | None]:
            errors = {each["row"]: each["error"] for each in api.study(pairs[0].tenant, pairs)["errors"]}
            return [errors.get(row) for row in range(len(pairs))]

        return await _teach(log, total, study)

    async def through_gateway() -> int:
        async with open_gateway(where.place(), create=True) as gateway:
            return await _teach(log, total, gateway.study)

    learned = run(over_http() if remote.url else through_gateway())
    if learned < total:
        raise InvalidInput(f"the service refused {total - learned:,} pairs, and learned {learned:,}")
    print(f"Imported {learned:,} pairs.")


async def _teach(
    rows: Iterable[tuple[object, reading.Pair]],
    total: int,
    study: Callable[[list[Pair]], Awaitable[list[str | None]]],
) -> int:
    refused = 0
    with bar("Importing", total) as advance:
        for places, pairs in _batches(rows):
            for place, error in zip(places, await study(pairs), strict=True):
                refused += bool(error)
                if error and refused <= MAX_ERRORS_SHOWN:
                    print(f"{place}: {error}", file=sys.stderr)
            advance(len(pairs))
    return total - refused


def _batches(rows: Iterable[tuple[object, reading.Pair]]) -> Iterator[tuple[list[object], list[Pair]]]:
    """Each is of one tenant."""
    places, pairs, characters = list[object](), list[Pair](), 0
    for place, row in rows:
        if pairs and (
            len(pairs) == BATCH_PAIRS or characters > BATCH_CHARACTERS or row.tenant != pairs[0].tenant
        ):
            yield places, pairs
            places, pairs, characters = [], [], 0
        places.append(place)
        pairs.append(msgspec.convert(row, Pair, from_attributes=True))
        characters += len(row.source) + len(row.target)
    if pairs:
        yield places, pairs
