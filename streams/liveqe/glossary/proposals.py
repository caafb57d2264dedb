"""Entries to propose: source terms that editors keep translating another way than the MT does."""

import msgspec


class Proposal(msgspec.Struct, frozen=True):
    """Editors wrote `target` for `source` in `made` of the `seen` segments where the MT had `mt`."""

    tenant: str | None
    source_lang: str
    target_lang: str
    source: str
    target: str
    mt: str
    made: int
    seen: int
    editors: int
