"""What tenants have set for themselves: a policy, and glossaries. A worker's settings change none of it."""

from collections.abc import Iterable
from compression import zstd
from functools import cached_property, lru_cache

import msgspec
from msgspec.structs import asdict, replace

from liveqe.engine.stored.reading import read
from liveqe.errors import OverQuota
from liveqe.glossary.entries import Glossary
from liveqe.settings import OwnPolicy, Policy, Settings, policy_for

MAX_GLOSSARIES = 200  # of a tenant
MAX_GLOSSARY_BYTES = 32_000_000  # of all of them, compressed


def packed(glossary: Glossary) -> bytes:
    """The stored form, which is empty for a glossary without entries."""
    return zstd.compress(msgspec.json.encode(glossary)) if glossary.entries else b""


@lru_cache(maxsize=8)
def _opened(data: bytes) -> Glossary:
    """A worker's partitions all hold the same glossaries, and so share the work of indexing them."""
    return read("glossary", zstd.decompress(data))


class Held:
    """A glossary in its stored form, which is opened when a segment first needs it."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @cached_property
    def glossary(self) -> Glossary:
        return _opened(self.data)


class Tenants:
    def __init__(self) -> None:
        self.settings = Settings()  # the workers'
        self.policies: dict[str | None, OwnPolicy] = {}
        self.glossaries: dict[tuple[str | None, str | None], Held] = {}  # by tenant and domain

    def change_policy(self, tenant: str | None, changes: OwnPolicy, named: Iterable[str]) -> None:
        own = self.policies.get(tenant, OwnPolicy())
        self.policies[tenant] = replace(own, **{name: getattr(changes, name) for name in named})

    def names(self) -> list[str | None]:
        return [*self.policies, *(tenant for tenant, _ in self.glossaries)]

    def policy_for(
        self, tenant: str | None, source_lang: str, target_lang: str, domain: str | None
    ) -> Policy:
        settings = self.settings_for(tenant) if tenant in self.policies else self.settings
        return policy_for(settings, tenant, source_lang, target_lang, domain)

    def settings_for(self, tenant: str | None) -> Settings:
        """With the tenant's policy, and just those overrides that hold for some of the tenant's segments."""
        settings = self.settings
        own, policy, narrow = self.policies.get(tenant, OwnPolicy()), settings.policy, []
        for override in sorted(settings.overrides, key=lambda override: override.tenant is not None):
            if override.tenant in (None, tenant):
                if override.source_lang or override.target_lang or override.domain:
                    narrow.append(override)
                else:
                    policy = _changed(policy, override)
        overrides = tuple(narrow) if own.overrides is None else own.overrides
        return replace(settings, policy=_changed(policy, own), overrides=overrides)

    def set_glossary(self, tenant: str | None, domain: str | None, data: bytes) -> None:
        domain = domain and domain.casefold()
        if not data:
            self.glossaries.pop((tenant, domain), None)
            return
        others = [
            len(held.data) for at, held in self.glossaries.items() if at[0] == tenant and at[1] != domain
        ]
        if len(others) >= MAX_GLOSSARIES or sum(others) + len(data) > MAX_GLOSSARY_BYTES:
            raise OverQuota(
                f"a tenant may have {MAX_GLOSSARIES} glossaries, of {MAX_GLOSSARY_BYTES:,} compressed bytes"
            )
        self.glossaries[tenant, domain] = Held(data)

    def glossaries_for(self, tenant: str | None, domain: str | None) -> list[Glossary]:
        """The domain's, then the tenant's general one."""
        if not self.glossaries:
            return []
        found = (
            self.glossaries.get((tenant, name)) for name in ((domain.casefold(), None) if domain else (None,))
        )
        return [held.glossary for held in found if held]

    def remove(self, tenant: str | None) -> None:
        self.policies.pop(tenant, None)
        self.glossaries = {at: held for at, held in self.glossaries.items() if at[0] != tenant}


def _changed(policy: Policy, changes: msgspec.Struct) -> Policy:
    values = asdict(changes)
    return replace(
        policy, **{name: values[name] for name in Policy.__struct_fields__ if values[name] is not None}
    )
