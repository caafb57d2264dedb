"""Faults of one server on a data folder."""

from tests.support.chaos.run import IMPORTED, Run
from tests.support.events import reply

EMBEDDED_FAULTS = ("kill", "erase", "import state", "redeliver", "kill in checkpoint")


class _Run(Run):
    def begin(self):
        self.labels = []
        self.adopt()
        self.server = self.start().ready()

    def send(self):
        for batch in self.paced(20):
            self.call("POST", "/v1/segments", *(row.segment() for row in batch))
            self.labels += self.deliver(map(reply, batch))

    def deliver(self, edits):
        return self.call("POST", "/v1/post-edits", *edits)

    def settle(self):
        if not self.server.alive:
            self.server.start()
        self.server.ready()

    def kill(self):
        self.server.kill()

    def kill_in_checkpoint(self):
        self.die_in_checkpoint(self.server)

    def import_state(self):
        self.server.kill()
        self.adopt()

    def redeliver(self):
        """Earlier post-edits get the labels that they got before, and erased ones get none."""
        places = self.random.sample(range(len(self.labels)), min(50, len(self.labels)))
        assert self.deliver(reply(self.rows[n]) for n in places) == [self.labels[n] for n in places]
        assert not [answer for answer in self.deliver(self.erased) if "hter" in answer]

    def verify(self):
        self.check_streams()
        assert [label["segment_id"] for label in self.labels] == [row.segment_id for row in self.rows]
        answered = sum(abs(label["hter"] - label["predicted_hter"]) for label in self.labels)
        streams = [stream for stream in self.server.streams() if stream["tenant"] != IMPORTED]
        assert abs(sum(stream["mae"] * stream["post_edits"] for stream in streams) - answered) < 1e-6


def embedded(folder, rows, faults, checkpoint_events):
    return _Run(folder, rows, faults, ("--data", folder / "data"), checkpoint_events)()
