"""`liveqe glossary`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from liveqe.errors import InvalidInput
from liveqe_services.cli.settings import Remote, Where
from liveqe_services.cli.terminal import run
lazy from liveqe.glossary.entries import Glossary
lazy from liveqe.logs.glossary import read_glossary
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
