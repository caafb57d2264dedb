"""`liveqe forget` and `liveqe state`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option
lazy import msgspec

from liveqe_services.cli.settings import Remote, Where
from liveqe_services.cli.terminal import print_streams, run, writing
lazy from liveqe.engine import archive
lazy from liveqe.engine.archive import Writer
lazy from liveqe.engine.stored.shard import load_shard
lazy from liveqe.engine.transfer import units_of
lazy from liveqe_services.deployment import open_for_reading, open_gateway
lazy from liveqe_services.http.client import ApiClient
lazy from liveqe_services.worker.recovery import rebuild

StateFile = Annotated[
    Path, Argument(help="A file from `state export` or `replay --state`.", exists=True, dir_okay=False)
]


def forget(
    user: str,
    where: Where,
    remote: Remote,
    tenant: Annotated[str | None, Option(help="The editor's tenant, if the events name one.")] = None,
) -> None:
    """Erase an editor from every shard of one tenant."""

    async def erase() -> int:

        async with open_gateway(where.place()) as gateway:
            return await gateway.forget(tenant, user)

    streams = ApiClient(remote.url, remote.api_token).forget(tenant, user) if remote.url else run(erase())
    hint = "" if streams else " If you expected some, check the name and --tenant."
    whose = f"tenant {tenant!r}" if tenant else "the default tenant"
    print(f"Erased {user!r} from every shard of {whose}; they had {streams} stream(s).{hint}")


def export(
    file: Path,
    where: Where,
    from_journal: Annotated[
        bool, Option("--from-journal", help="Replay the whole journal, and use no checkpoint.")
    ] = False,
) -> None:
    """Write the present state to a file. Servers may keep running."""

    async def write(writer: Writer) -> int:
        shards = 0
        async with open_for_reading(where.place()) as backend:
            for number in range(backend.partitions):
                engine = (await rebuild(backend, number, from_journal)).engine
                writer.write(units_of(engine))
                shards += len(engine.shards)
        writer.close()
        return shards

    with writing(file) as archive:
        assert archive
        shards = run(write(Writer(archive)))
    print(f"Exported {shards} shard(s).", file=sys.stderr)


def adopt(file: StateFile, where: Where) -> None:
    """Replace the shards that a file holds. On Kafka the workers must run; a folder's server must not."""

    async def read() -> int:
        async with open_gateway(where.place(), create=True) as gateway:
            with file.open("rb") as archive:
                return await gateway.adopt(archive)

    print(f"Imported {run(read())} shard(s).")


def show(
    file: StateFile, json: Annotated[bool, Option("--json", help="Print what GET /v1/streams would.")] = False
) -> None:
    """Check a file, and print its streams."""

    with file.open("rb") as stream:
        shards = (load_shard(unit.parts) for unit in archive.read(stream) if isinstance(unit, archive.Model))
        streams = [stream for shard in shards for stream in shard.streams()]
    if json:
        print(msgspec.json.encode(streams).decode())
    else:
        print_streams(streams)
