"""`liveqe demo`."""

import tempfile
from pathlib import Path
from typing import Annotated
lazy import asyncio
lazy import webbrowser

import msgspec
from typer import Option

from liveqe.events import PostEdit, Prediction, Segment
from liveqe_services.cli.settings import ServerOptions
from liveqe_services.cli.terminal import print_streams, progress, run, writing
lazy from liveqe.engine.engine import Engine
lazy from liveqe.engine.journal import Arrival
lazy from liveqe.settings import Settings
lazy from liveqe.simulation.sample import PROBES, sample
lazy from liveqe_services import deployment
lazy from liveqe_services.deployment import open_gateway
lazy from liveqe_services.http.access import Access
lazy from liveqe_services.http.server import listen
lazy from liveqe_services.worker.gateway import Gateway

PAUSE_SECONDS = 0.25  # between the simulated post-edits, while the page is served
PAGE = "/?user=thorough&domain=software"


def demo(
    rows: Annotated[int, Option(min=1, help="How many segments to simulate.")] = 600,
    serve: Annotated[bool, Option("--serve", help="Then open the console, and go on simulating.")] = False,
    listen: Annotated[str, Option(help="HOST:PORT of that page, on loopback.")] = ServerOptions.listen,
    log: Annotated[Path | None, Option(help="Only write the sample, as a log for other commands.")] = None,
) -> None:
    """Run the whole loop on simulated editors, in a temporary data folder."""

    with writing(log) as file:
        if file:
            file.write(msgspec.json.Encoder().encode_lines(sample(rows)))
            return

    print("This demo is simulated: a made-up MT engine with set faults, and three made-up editors.")
    print("Its errors are far lower than real logs give.\n", flush=True)
    Engine().learn(next(sample(1)))  # a first run compiles here, where Ctrl+C acts at once
    with tempfile.TemporaryDirectory() as folder:
        run(_teach(Path(folder), rows))
        if serve:
            run(_serve(Path(folder), listen))


def _marked(mt: str, prediction: Prediction) -> str:
    for word in reversed(prediction.words or ()):
        if word.tag == "BAD":
            mt = f"{mt[: word.start]}[{word.text}]{mt[word.end :]}"
    return f"HTER {prediction.hter:.2f}  {prediction.decision:10}  {mt}"


async def _send(gateway: Gateway, *events: Segment | PostEdit) -> list[msgspec.Raw]:

    return await gateway.submit([(Arrival.of(event), 0) for event in events])


async def _teach(folder: Path, rows: int) -> None:

    async def probe(when: str) -> None:
        print(f"{when} (words in brackets are expected to change):")
        for segment, answer in zip(PROBES, await _send(gateway, *PROBES), strict=True):
            print(f"  {segment.user:9}", _marked(segment.mt, msgspec.json.decode(answer, type=Prediction)))
        print()

    async with open_gateway(folder, create=True) as gateway:
        await probe("Before any post-edit")
        for row in progress(sample(rows), "Post-editing"):
            await _send(gateway, row.segment(), row)
        await probe(f"After {rows:,} post-edits")
        print_streams(await gateway.streams())


async def _serve(folder: Path, address: str) -> None:

    access = Access((), ())
    listener = listen(address, access)
    url = f"http://{address.rpartition(':')[0]}:{listener.getsockname()[1]}{PAGE}"

    async def simulate(gateway: Gateway) -> None:
        print(f"\nThe page is at {url}  (Ctrl+C ends the demo)", flush=True)
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, url)
        for row in sample(10**9, seed=1):
            await _send(gateway, msgspec.structs.replace(row, document="live"))
            await asyncio.sleep(PAUSE_SECONDS)

    await deployment.serve(
        folder, deployment.Layout(), deployment.ADMIN_TIMING, Settings(), listener, access, None, simulate
    )
