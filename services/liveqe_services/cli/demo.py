"""`liveqe demo`."""

from typing import Annotated

import msgspec
from typer import Option

from liveqe.events import PostEdit, Prediction
from liveqe_services.cli.terminal import print_streams, progress, run


def demo(rows: Annotated[int, Option(min=1, help="How many segments to simulate.")] = 600) -> None:
    """Run the whole loop on simulated editors, in a temporary data folder."""
    print("This demo is simulated: a made-up MT engine with set faults, and three made-up editors.")
    print("Its errors are far lower than real logs give.\n")
    run(_demo(rows))


def _marked(mt: str, prediction: Prediction) -> str:
    for word in reversed(prediction.words or ()):
        if word.tag == "BAD":
            mt = f"{mt[: word.start]}[{word.text}]{mt[word.end :]}"
    return f"HTER {prediction.hter:.2f}  {prediction.decision:10}  {mt}"


async def _demo(rows: int) -> None:
    import tempfile
    from pathlib import Path

    from liveqe.engine.journal import Arrival
    from liveqe.events import Segment
    from liveqe.simulation.sample import PROBES, sample
    from liveqe.simulation.warm_up import warm_up
    from liveqe_services.deployment import open_gateway

    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        async with open_gateway(Path(folder), create=True) as gateway:

            async def send(event: Segment | PostEdit) -> msgspec.Raw:
                return (await gateway.submit([(Arrival.of(event), 0)]))[0]

            async def probe(when: str) -> None:
                print(f"{when} (words in brackets are expected to change):")
                for segment in PROBES:
                    print(
                        f"  {segment.user:9}",
                        _marked(segment.mt, msgspec.json.decode(await send(segment), type=Prediction)),
                    )
                print()

            await probe("Before any post-edit")
            for row in progress(sample(rows), "Post-editing"):
                await send(row.segment())
                await send(row)
            await probe(f"After {rows:,} post-edits")
            print_streams(await gateway.streams())
