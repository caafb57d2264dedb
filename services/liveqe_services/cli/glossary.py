"""`liveqe glossary`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from liveqe.errors import InvalidInput
from liveqe_services.cli.settings import Remote, Where
from liveqe_services.cli.state import StateFile
from liveqe_services.cli.terminal import progress, run, writing
lazy from liveqe.engine.exports import open_state
lazy from liveqe.engine.proposals import proposals_of
lazy from liveqe.glossary.entries import Glossary
lazy from liveqe.logs.glossary import check_suffix, read_glossary, write_proposals
lazy from liveqe_services.deployment import open_gateway
lazy from liveqe_services.http.client import ApiClient

Tenant = Annotated[str | None, Option(help="The tenant, if the events name one.")]
Domain = Annotated[str | None, Option(help="Only for segments of this domain.")]


def set_glossary(
    file: Annotated[Path, Argument(help="TBX, or CSV or xlsx with language codes as headers.")],
    where: Where,
    remote: Remote,
    tenant: Tenant = None,
    domain: Domain = None,
    encoding: Annotated[str, Option(help="Of a CSV file.")] = "utf-8",
) -> None:
    """Give a tenant, or one of its domains, a glossary in the place of its earlier one."""
    glossary = read_glossary(file, encoding)
    if not glossary.entries:
        raise InvalidInput(f"{file} has no entries. To have no glossary, use `liveqe glossary remove`")
    count, languages = _replace(glossary, where, remote, tenant, domain), ", ".join(glossary.languages())
    print(f"The glossary of {_whose(tenant, domain)} now has {count:,} entries, in {languages}.")


def remove(where: Where, remote: Remote, tenant: Tenant = None, domain: Domain = None) -> None:
    """Remove a tenant's general glossary, or one domain's."""
    _replace(Glossary([]), where, remote, tenant, domain)
    print(f"Removed the glossary of {_whose(tenant, domain)}.")


def _replace(glossary: Glossary, where: Where, remote: Remote, tenant: str | None, domain: str | None) -> int:
    async def through_gateway() -> int:
        async with open_gateway(where.place(), create=True) as gateway:
            return await gateway.set_glossary(tenant, domain, glossary)

    if remote.url:
        return ApiClient(remote.url, remote.api_token).set_glossary(tenant, domain, glossary)
    return run(through_gateway())


def _whose(tenant: str | None, domain: str | None) -> str:
    return (f"tenant {tenant!r}" if tenant else "the default tenant") + (f" for {domain!r}" if domain else "")


def propose(
    state: StateFile,
    out: Annotated[Path, Option(help="The glossary to write: .csv, .xlsx or .tbx.")],
    tenant: Tenant = None,
) -> None:
    """Write the source terms that editors keep translating another way than the MT does."""
    check_suffix(out.suffix)
    with writing(out, [state]) as file:
        assert file
        shards = list(open_state(state, scoring=True).shards.values())
        tenants = sorted({shard.tenant or "" for shard in shards})
        if tenant not in tenants if tenant is not None else len(tenants) > 1:
            raise InvalidInput(f"choose one of {state}'s tenants with --tenant: {str(tenants[:20])[1:-1]}")
        chosen = [shard for shard in shards if tenant in (None, shard.tenant or "")]
        proposals = [each for shard in progress(chosen, "Reading shards") for each in proposals_of(shard)]
        write_proposals(file, out.suffix, proposals)
    print(f"Proposed {len(proposals):,} term(s) in {out}.")
