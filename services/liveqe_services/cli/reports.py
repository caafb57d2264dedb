"""`--report`, as `replay` and `score` share it: the prices, and the files that a report goes to."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Protocol

import msgspec

from liveqe.errors import InvalidInput
from liveqe_services.cli.terminal import writing
lazy from liveqe.quote.rates import Rates

PAGE, DATA = (".html", ".htm"), (".json",)


class Report(Protocol):
    def page(self) -> str: ...


@dataclass
class Costs:
    word_rate: Annotated[float | None, "What post-editing costs a word, for the report.", {"min": 0}] = None
    hourly_rate: Annotated[float | None, "Or what it costs an hour.", {"min": 0}] = None
    currency: Annotated[str, "What the report writes after sums of money."] = ""

    def rates(self) -> Rates:
        return Rates(self.word_rate, self.hourly_rate, self.currency)


def check_name(option: str, path: Path | None, endings: tuple[str, ...]) -> None:
    """A name with no ending, such as `-` or a pipe's, promises no format and gets the usual one."""
    if path and path.suffix and path.suffix.lower() not in endings:
        choices = f"{', '.join(endings[:-1])} or {endings[-1]}"
        raise InvalidInput(f"{option} cannot write {path.name}: use a name that ends in {choices}")


def check_distinct(outputs: Iterable[Path | None]) -> None:
    for path, times in Counter(path.resolve() for path in outputs if path).items():
        if times > 1:
            raise InvalidInput(f"two outputs would be written to {path.name}")


@contextmanager
def reporting(paths: list[Path] | None, inputs: Iterable[Path]) -> Iterator[Callable[[Report], None]]:
    """Refuses at once a file that cannot be written. Yields what writes a report to all the files."""
    inputs = list(inputs)
    for path in paths or ():
        check_name("--report", path, PAGE + DATA)
    with ExitStack() as stack:
        files = {path: stack.enter_context(writing(path, inputs)) for path in dict.fromkeys(paths or ())}

        def publish(report: Report) -> None:
            for path, file in files.items():
                assert file
                if path.suffix.lower() in DATA:
                    file.write(msgspec.json.format(msgspec.json.encode(report)))
                else:
                    file.write(report.page().encode())

        yield publish
