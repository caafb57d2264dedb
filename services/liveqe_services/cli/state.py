"""`liveqe forget` and `liveqe state`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option
lazy import msgspec

from liveqe.errors import InvalidInput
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


Tenant = Annotated[
    str | None, Option(help="Take this tenant's part of the file, or else give it the file's history.")
]


def forget(
    where: Where,
    remote: Remote,
    user: Annotated[str | None, Argument(help="The editor.")] = None,
    tenant: Annotated[str | None, Option(help="The tenant, if the events name one.")] = None,
    everything: Annotated[bool, Option("--all", help="Erase the whole tenant, and name no editor.")] = False,
) -> None:
    """Erase an editor from every shard of one tenant, or with --all, the whole tenant."""

    async def through_gateway() -> int:
        async with open_gateway(where.place()) as gateway:
            return await (gateway.forget(tenant, user) if user else gateway.forget_tenant(tenant or ""))

    if bool(user) == everything or (everything and not tenant):
        raise InvalidInput("name an editor, or give --tenant NAME --all to erase a whole tenant")
    if remote.url:
        client = ApiClient(remote.url, remote.api_token)
        count = client.forget(tenant, user) if user else client.forget_tenant(tenant or "")
    else:
        count = run(through_gateway())
    whose = f"tenant {tenant!r}" if tenant else "the default tenant"
    if user:
        hint = "" if count else " If you expected some, check the name and --tenant."
        print(f"Erased {user!r} from every shard of {whose}; they had {count} stream(s).{hint}")
    else:
        hint = "" if count else " If you expected some, check the name."
        print(f"Erased {whose}; it had {count} shard(s).{hint}")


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


def adopt(file: StateFile, where: Where, tenant: Tenant = None) -> None:
    """Replace the shards that a file holds. On Kafka the workers must run; a folder's server must not."""
    print(f"Imported {_take_in(file, where, tenant, rollback=False)} shard(s).")


def rollback(
    file: StateFile,
    where: Where,
    tenant: Annotated[str | None, Option(help="Roll back only this tenant.")] = None,
) -> None:
    """Go back to a backup: import it, and remove the shards and waiting post-edits that it lacks."""
    print(f"Rolled back to {_take_in(file, where, tenant, rollback=True)} shard(s).")


def _take_in(file: Path, where: Where, tenant: str | None, rollback: bool) -> int:
    async def through_gateway() -> int:
        async with open_gateway(where.place(), create=not rollback) as gateway:
            return await gateway.adopt(file, tenant, rollback)

    with file.open("rb") as stream:
        tenants = [
            unit.tenant for unit in archive.read(stream, rows=False) if isinstance(unit, archive.Model)
        ]
    if rollback and tenant and tenant not in tenants:
        raise InvalidInput(f"{file} has no shard of the tenant {tenant!r}")
    count = run(through_gateway())
    if not tenant and count < len(tenants):
        left_out = f"Left out {len(tenants) - count} shard(s) of tenants that have been erased here."
        print(left_out, "To bring one back, name it with --tenant.", file=sys.stderr)
    return count


def show(
    file: StateFile, json: Annotated[bool, Option("--json", help="Print what GET /v1/streams would.")] = False
) -> None:
    """Check a file, and print its streams."""

    with file.open("rb") as stream:
        shards = (
            load_shard(unit.parts)
            for unit in archive.read(stream, rows=False)
            if isinstance(unit, archive.Model)
        )
        streams = [stream for shard in shards for stream in shard.streams()]
    if json:
        print(msgspec.json.encode(streams).decode())
    else:
        print_streams(streams)
