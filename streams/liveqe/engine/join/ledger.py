"""The rows that the join needs, numbered in the order of their writing, which is also that of their expiry.

Rows are only ever appended: the newest row of a key is the one that counts. They go to disk a page at a time,
and an index in memory finds them by how their key or alias starts. So a restore needs only the index.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter
from zlib import crc32

from liveqe.engine.join.marks import Marks
from liveqe.engine.join.pages import Absent, Page, Spill, paged
from liveqe.engine.stored.rows import Row

WIDE, NARROW = 21, 25  # bytes of a key: the shard, the kind of row and a hash; and then the document's hash
PAGE_ROWS, PAGE_BYTES = 2_048, 600_000
MIN_SPILL_BYTES = 2**24
_WRAP = 2**32  # an entry of the index is the checksum of a prefix, and a serial number modulo this
_first = attrgetter("first")


def _prefixes(row: Row) -> tuple[bytes, ...]:
    key, alias = row.key, row.alias
    return (key[:WIDE], key[:NARROW], alias[:WIDE], alias[:NARROW]) if alias else (key[:NARROW],)


class Ledger:
    def __init__(self, pages: Iterable[Page] = (), index: Marks | None = None, sealed: int = 0) -> None:
        self.pages, self.index = list(pages), index or Marks()
        self.sealed = sealed  # the number of the first row that is in no page
        self.horizon = 0.0  # what was written before it has expired
        self.touched: set[int] = set()  # the pages that have been read since the last snapshot
        self._rows: list[Row] = []
        self._newest: dict[bytes, int] = {}  # the number of each key among those rows
        self._groups: dict[bytes, list[int]] = {}  # the index of the first `_grouped` of them, made for scans
        self._size = self._grouped = 0
        self._spill: Spill | None = None

    @property
    def first(self) -> int:
        return self.pages[0].first if self.pages else self.sealed

    @property
    def end(self) -> int:
        return self.sealed + len(self._rows)

    def write(self, row: Row) -> int:
        """Returns the row's serial number."""
        if len(self._rows) >= PAGE_ROWS or self._size >= PAGE_BYTES:
            self.seal()
        serial = self.sealed + len(self._rows)
        self._rows.append(row)
        self._size += len(row.value) + 100
        self._newest[row.key] = serial
        return serial

    def at(self, serial: int) -> Row:
        if serial >= self.sealed:
            return self._rows[serial - self.sealed]
        page = self.pages[bisect_right(self.pages, serial, key=_first) - 1]
        self.touched.add(page.first)
        return page.row(serial)

    def get(self, key: bytes) -> tuple[int, Row] | None:
        for serial in (self._newest[key],) if key in self._newest else self._sealed(key[:NARROW]):
            row = self.at(serial)
            if row.key == key:
                return (serial, row) if row.time >= self.horizon else None
        return None

    def scan(self, prefix: bytes) -> Iterator[tuple[int, Row]]:
        """The rows whose key or alias starts with a WIDE or NARROW prefix, newest first."""
        for serial in self._serials(prefix):
            row = self.at(serial)
            if row.time >= self.horizon and prefix in _prefixes(row):
                yield serial, row

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Those that count, oldest first."""
        self.need_all()
        for serial in range(self.first, self.end):
            row = self.at(serial)
            if row.time >= self.horizon:
                later = (other for other in self._serials(row.key[:NARROW]) if other >= serial)
                if (
                    next(other for other in later if other == serial or self.at(other).key == row.key)
                    == serial
                ):
                    yield serial, row

    def need_all(self) -> None:
        if absent := [page for page in self.pages if page.absent]:
            raise Absent(absent)

    def expire(self, horizon: float, needed: int) -> None:
        """The rows from the serial number `needed` on can still be read with `at`."""
        self.horizon = horizon
        if self._rows and self._rows[0].time < horizon:
            self.seal()
        while self.pages and self.pages[0].time < horizon and self.pages[0].end <= needed:
            del self.pages[0]
            self.index.trim(4 * (self.sealed - self.first))  # a row has four entries at most

    def seal(self) -> None:
        """Makes a page of the newest rows."""
        if not self._rows:
            return
        page = Page(self.sealed, self.end, max(row.time for row in self._rows))
        self.fill(page, paged(self._rows))
        self.pages.append(page)
        self.index.extend(
            [
                crc32(prefix) << 32 | serial % _WRAP
                for serial, row in enumerate(self._rows, self.sealed)
                for prefix in _prefixes(row)
            ]
        )
        self.sealed, self._rows, self._newest, self._groups = page.end, [], {}, {}
        self._size = self._grouped = 0

    def fill(self, page: Page, data: bytes) -> None:
        """A file takes about an eighth of the pages, so that the disk is freed as they expire."""
        if not self._spill or self._spill.size > max(MIN_SPILL_BYTES, len(self.pages) * PAGE_BYTES // 8):
            self._spill = Spill()
        page.fill(self._spill, data)

    def _serials(self, prefix: bytes) -> Iterator[int]:
        """Newest first. A few may belong to another prefix with the same checksum."""
        for serial in range(self.sealed + self._grouped, self.end):
            for each in _prefixes(self._rows[serial - self.sealed]):
                self._groups.setdefault(each, []).append(serial)
        self._grouped = len(self._rows)
        yield from reversed(self._groups.get(prefix, ()))
        yield from self._sealed(prefix)

    def _sealed(self, prefix: bytes) -> Iterator[int]:
        low, last = crc32(prefix) << 32, self.sealed - 1
        for view in reversed(self.index.views):
            start = bisect_left(view, low)
            if start == len(view) or view[start] >= low + _WRAP:
                continue
            wrap, end = bisect_right(view, low + last % _WRAP, start), bisect_left(view, low + _WRAP, start)
            for entries in (view[start:wrap], view[wrap:end]):
                for entry in entries[::-1]:
                    if (serial := last - (last - entry) % _WRAP) >= self.first:
                        yield serial
