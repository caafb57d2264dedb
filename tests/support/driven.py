"""A partition that is fed through the journal's encoding, and restored through a snapshot's."""

import io
import tempfile
from pathlib import Path

from liveqe.engine import archive, journal, snapshots
from liveqe.engine.join.pages import Absent
from liveqe.engine.partition import Partition
from liveqe.engine.stored import settings as stored
from liveqe.engine.stored.records import Arrival, Configure, Events, Tick
from liveqe.engine.stored.shard import load_shard
from liveqe.engine.transfer import units_of
from liveqe.events import Position
from liveqe.settings import Settings
from liveqe_services.worker.imports import records_of


def at(offset, event, time=1.0, log="log", since=0):
    return Arrival.of(event, Position("input", 0, offset, time, log, since))


class Driven:
    def __init__(self, **settings):
        self.partition, self.time, self.outputs = Partition(), 100.0, []
        self.shards, self.pages, self.fetched = {}, {}, 0
        if settings:
            self.configure(**settings)

    @property
    def engine(self):
        return self.partition.engine

    def apply(self, record, skip=None):
        self.time += 1
        record = journal.decode(journal.encode(record))
        while True:
            try:
                outputs, answers = self.partition.apply(self.partition.offset, self.time, record, skip or {})
                self.outputs += outputs
                return answers
            except Absent as absent:
                for page in absent.pages:
                    self.engine.join.ledger.fill(page, self.pages[page.first])
                    self.fetched += 1

    def configure(self, **settings):
        self.apply(Configure(stored.converted(Settings(**settings), stored.Settings)))

    def send(self, *events):
        return self.apply(
            Events([each if isinstance(each, Arrival) else Arrival.of(each) for each in events])
        )

    def settle(self):
        """Ticks as an owner does, and returns how often."""
        ticks = 0
        while self.engine.next_due():
            self.apply(Tick())
            ticks += 1
        return ticks

    def restart(self):
        state = snapshots.snapshot(self.partition)
        self.shards = {name: parts or self.shards[name] for name, parts in state.shards.items()}
        self.pages = {page.first: self.pages.get(page.first) or page.data() for page in state.pages}
        self.partition = snapshots.restore(state.progress)
        self.engine.shards.update((name, load_shard(parts)) for name, parts in self.shards.items())

    def export(self):
        ledger, writer = self.engine.join.ledger, archive.Writer(file := io.BytesIO())
        for page in ledger.pages:
            if page.absent:
                ledger.fill(page, self.pages[page.first])
        writer.write(units_of(self.engine))
        writer.close()
        return file.getvalue()

    def adopt(self, raw, mode="merge", tenant=None):
        """Returns the number of shards taken in."""
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "state")).write_bytes(raw)
            return sum(self.apply(record)[0] for _, record in records_of(path, 1, mode, tenant))

    def counts(self):
        return {(stream.tenant, stream.user): stream.post_edits for stream in self.engine.streams()}
