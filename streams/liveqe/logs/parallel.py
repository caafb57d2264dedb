"""WMT's parallel files: PREFIX.src, PREFIX.mt and, if it exists, PREFIX.pe."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from liveqe.logs.lines import read_together

_FIELDS = {"source": ".src", "mt": ".mt", "post_edit": ".pe"}
USER = "unknown"


def is_prefix(path: Path) -> bool:
    return not path.is_file() and Path(f"{path}.mt").is_file()


def read_parallel(prefix: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    files = {field: Path(f"{prefix}{ending}") for field, ending in _FIELDS.items()}
    if not files["post_edit"].exists():
        del files["post_edit"]
    for number, lines in enumerate(read_together(*files.values()), 1):
        yield (
            number,
            {"segment_id": f"{prefix.name}-{number}", "user": USER, **dict(zip(files, lines, strict=True))},
        )
