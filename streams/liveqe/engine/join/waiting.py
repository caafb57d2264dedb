"""The post-edits that came before their segment. Their texts are in the ledger."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable

from liveqe.engine.join.ledger import WIDE
from liveqe.engine.stored.progress import Waiter


class Queue:
    """A post-edit is due once a segment has come that may be its own. A group is one shard's segment id."""

    def __init__(self, waiters: Iterable[Waiter] = (), due: Iterable[bytes] = ()) -> None:
        self.waiters: OrderedDict[bytes, Waiter] = OrderedDict()  # by key, oldest first
        self.counts: Counter[str | None] = Counter()  # by tenant
        self.due: dict[bytes, dict[bytes, None]] = {}  # the keys by group, oldest first
        self._groups: dict[bytes, dict[bytes, None]] = {}
        for waiter in waiters:
            self.add(waiter)
        for key in due:
            self.make_due(key)

    @property
    def oldest(self) -> Waiter | None:
        return next(iter(self.waiters.values()), None)

    def add(self, waiter: Waiter) -> None:
        if waiter.key in self.waiters:
            self.remove(waiter.key)
        self.waiters[waiter.key] = waiter
        self.counts[waiter.tenant] += 1
        self._groups.setdefault(waiter.key[:WIDE], {})[waiter.key] = None

    def remove(self, key: bytes) -> None:
        self.counts[self.waiters.pop(key).tenant] -= 1
        _discard(self._groups, key)
        self.rest(key)

    def remove_all(self, chosen: Callable[[Waiter], bool]) -> list[Waiter]:
        removed = list(filter(chosen, self.waiters.values()))
        for waiter in removed:
            self.remove(waiter.key)
        return removed

    def wake(self, prefixes: tuple[bytes, ...]) -> None:
        """Makes due the keys that start with one of some prefixes, which share a group."""
        group = prefixes[0][:WIDE]
        due = self.due.get(group, ())
        if keys := [key for key in self._groups.get(group, ()) if key in due or key.startswith(prefixes)]:
            self.due[group] = dict.fromkeys(keys)

    def make_due(self, key: bytes) -> None:
        self.due.setdefault(key[:WIDE], {})[key] = None

    def rest(self, key: bytes) -> None:
        """It waits on, and is no longer due."""
        _discard(self.due, key)

    def next_due(self, group: bytes | None) -> Waiter | None:
        """Of one group, or of any."""
        keys = self.due.get(group) if group else next(iter(self.due.values()), None)
        return self.waiters[next(iter(keys))] if keys else None


def _discard(groups: dict[bytes, dict[bytes, None]], key: bytes) -> None:
    if keys := groups.get(key[:WIDE]):
        keys.pop(key, None)
        if not keys:
            del groups[key[:WIDE]]
