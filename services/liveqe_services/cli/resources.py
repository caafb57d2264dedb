"""`--glossary` and `--memory`, as `replay` and `score` share them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from liveqe.logs.reading import Pair, Reading, Row
from liveqe_services.cli.terminal import progress
lazy from liveqe.engine.engine import Engine
lazy from liveqe.engine.stored import records
lazy from liveqe.logs.glossary import read_glossary
lazy from liveqe.logs.log import Log


@dataclass
class Resources:
    glossary: Annotated[Path | None, "Terms to check each segment against, as TBX, CSV or xlsx."] = None
    memory: Annotated[list[Path] | None, "Approved translations to learn from first, such as TMX."] = None

    def paths(self) -> list[Path]:
        return [path for path in (self.glossary, *(self.memory or ())) if path]


class Supply:
    """Gives the resources to each tenant that the rows turn out to have. `remarks` are for the user."""

    def __init__(self, resources: Resources, engine: Engine, reading: Reading) -> None:
        self._engine, self._served = engine, set[str | None]()
        self._memory = Log(resources.memory, Pair, reading) if resources.memory else None
        self._glossary = read_glossary(resources.glossary, reading.encoding) if resources.glossary else None
        self.remarks: list[str] = []
        if self._glossary:
            entries, languages = self._glossary.entries, ", ".join(sorted(self._glossary.languages()))
            self.remarks.append(f"Glossary: {len(entries):,} entries, in {languages}.")

    def serve(self, tenants: Iterable[str | None]) -> None:
        """A unit of the memory that names a tenant goes to no other."""
        new = [name for name in dict.fromkeys(each or None for each in tenants) if name not in self._served]
        self._served.update(new)
        if self._glossary:
            for tenant in new:
                self._engine.set_glossary(tenant, None, self._glossary)
        if self._memory and new:
            for _, pair in progress(self._memory, "Learning the memory"):
                for tenant in (name for name in new if pair.tenant in (None, "", name)):
                    self._engine.study(
                        records.Pair(
                            pair.source_lang, pair.target_lang, pair.source, pair.target, tenant, pair.domain
                        )
                    )
            self.remarks.append(f"Memory: {self._memory.tally}")

    def before(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self.serve([row.tenant])
            yield row
