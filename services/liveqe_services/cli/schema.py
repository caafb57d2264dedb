"""`liveqe schema`."""

from typing import Annotated, Literal

import msgspec
from typer import Argument

from liveqe.events import Label, PostEdit, Prediction, Rejected, Segment

RECORDS = {
    "segment": Segment,
    "post-edit": PostEdit,
    "prediction": Prediction,
    "label": Label,
    "rejected": Rejected,
}
Name = Literal["segment", "post-edit", "prediction", "label", "rejected"]


def schema(record: Annotated[Name, Argument(metavar="RECORD", help=", ".join(RECORDS))]) -> None:
    """Print a record's JSON Schema."""
    print(msgspec.json.format(msgspec.json.encode(msgspec.json.schema(RECORDS[record]))).decode())
