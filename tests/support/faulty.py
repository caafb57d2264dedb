"""`liveqe` with faults that a test can set off. Run it as a script in the command's place."""

import asyncio
import os
import signal
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from liveqe.engine.shard import Shard
from liveqe_services.cli import main
from liveqe_services.embedded.backend import Folder, FolderStore
from liveqe_services.kafka.store import TopicStore


def learn(self, taught, *lesson, learn=Shard.learn):
    """Raises only after the state has changed."""
    learn(self, taught, *lesson)
    if taught.post_edit.startswith("POISON"):
        raise ValueError(taught.post_edit)
    if taught.post_edit.startswith("SLOW"):
        time.sleep(0.5)
    if taught.post_edit == "SPIN":
        time.sleep(3_600)


async def publish(self, outputs, replies):
    if any(output.segment_id == "HANG" for output in outputs if hasattr(output, "segment_id")):
        await asyncio.Event().wait()


def dying(put):
    """Dies after writing a checkpoint's chunk, once the file FAULTS/die-PID exists."""

    async def put_and_die(self, name, data):
        hint = await put(self, name, data)
        if Path(os.environ.get("FAULTS", "unset"), f"die-{os.getpid()}").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return hint

    return put_and_die


if __name__ == "__main__":
    Shard.learn, Folder.publish = learn, publish
    TopicStore.put, FolderStore.put = dying(TopicStore.put), dying(FolderStore.put)
    main()
