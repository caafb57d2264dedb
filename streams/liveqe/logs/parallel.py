"""WMT's parallel files: PREFIX.src and .mt, with .pe, .tags, .hter and .features17 if they exist."""

from pathlib import Path

from liveqe.errors import InvalidInput
from liveqe.logs.gold import read_hter
from liveqe.logs.lines import read_together
from liveqe.logs.reading import Fields, Found, Reading

ENDINGS = {
    "source": ".src",
    "mt": ".mt",
    "post_edit": ".pe",
    "gold_tags": ".tags",
    "gold_features": ".features17",
}


def is_prefix(path: Path) -> bool:
    return not path.is_file() and Path(f"{path}.mt").is_file()


def read_parallel(prefix: Path, reading: Reading) -> Found:
    wanted = {
        field: Path(f"{prefix}{end}") for field, end in ENDINGS.items() if reading.gold or "gold" not in field
    }
    files = {field: path for field, path in wanted.items() if field == "source" or path.exists()}
    scores = Path(f"{prefix}.hter")
    hters, number = read_hter(scores) if reading.gold and scores.exists() else None, 0
    for number, lines in enumerate(read_together(*files.values(), encoding=reading.encoding), 1):
        fields: Fields = dict(zip(files, lines, strict=True), segment_id=f"{prefix.name}-{number}")
        if hters is not None:
            if number > len(hters):
                raise InvalidInput(f"{scores} ends before line {number}, and the files must be parallel")
            fields["gold_hter"] = hters[number - 1]
        yield number, fields
    if hters and number < len(hters):
        raise InvalidInput(f"{scores} goes on after line {number}, and the files must be parallel")
