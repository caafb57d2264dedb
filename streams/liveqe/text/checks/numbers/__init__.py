"""Numbers must keep their value, sign and unit, however each language writes them."""

from collections import defaultdict, deque
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property, partial
from itertools import islice

from liveqe.compiled import Array
from liveqe.events import Reason
from liveqe.text.checks.base import Check, Pair, Text, blanked
from liveqe.text.checks.icu import has_branches, message_of
from liveqe.text.checks.numbers.amounts import Amount, normalised
from liveqe.text.checks.numbers.context import amounts_in
from liveqe.text.checks.numbers.conventions import conventions_of
from liveqe.text.checks.numbers.excuses import is_said_otherwise
from liveqe.text.checks.numbers.glance import look_alike
from liveqe.text.checks.numbers.units import PERCENT, clash
from liveqe.text.checks.placeholders import addresses_of, placeholders_of
from liveqe.text.checks.tags import tags_of

MOST_EXCUSED = 30  # of one side's numbers; each costs a search of the other side
_MOST_TRIED = 16


def may_differ(
    source: str, source_tokens: Array, mt: str, mt_tokens: Array, source_lang: str, target_lang: str
) -> bool:
    return not look_alike(
        *(source.encode("utf-32-le", "surrogatepass"), source_tokens, conventions_of(source_lang).table),
        *(mt.encode("utf-32-le", "surrogatepass"), mt_tokens, conventions_of(target_lang).table),
    )


class Side:
    """A text without its markup, and the amounts that have no partner on the other side yet."""

    def __init__(self, text: Text, other: Text) -> None:
        markup = [match.span() for match in placeholders_of(text, other)]
        markup += [tag[:2] for tag in text.read(tags_of) if tag.role != "words"]
        markup += [address[:2] for address in text.read(addresses_of)]
        plain = text.read(message_of).text
        self.text, self.conventions = text, conventions_of(text.tag)
        self.plain = normalised(blanked(plain, markup) if markup else plain)
        self.amounts = self.left = amounts_in(self.plain, self.conventions)

    @cached_property
    def speaks_of_percent(self) -> bool:
        return self.conventions.percent.search(self.plain) is not None


class Numbers(Check):
    id = flag = "numbers"
    message = "The translation lacks or changes “{}”."
    changed = "The translation has “{}” where the source has “{}”."

    def find(self, pair: Pair) -> Reason | None:
        source, mt = Side(pair.source, pair.mt), Side(pair.mt, pair.source)
        agree = partial(_agree, source, mt)
        _pair_off(source, mt, lambda a, b: (a.values[0], a.units) == (b.values[0], b.units) and agree(a, b))
        _pair_off(source, mt, lambda a, b: a.values[0] == b.values[0] and agree(a, b))
        _pair_off(source, mt, agree)
        clashing = _pair_off(source, mt, lambda a, b: True)
        if clashing:
            return self._changed(pair, *clashing[0])
        if source.left and mt.left:  # a date or a time may be written in pieces
            for side in source, mt:
                side.left = [part for amount in side.left for part in amount.parts or [amount]]
            _pair_off(source, mt, agree)

        lost, added = _unexcused(source, mt), _unexcused(mt, source)
        if lost and added:
            return self._changed(pair, lost[0], added[0])
        repeats = {value for amount in mt.amounts for value in amount.values} if has_branches(pair) else set()
        for amount in lost:
            if not amount.minor and repeats.isdisjoint(amount.values):
                return self.at(pair.source, amount.start, amount.end)
        repeats = {
            value for amount in source.amounts for each in (amount, *amount.parts) for value in each.values
        }
        repeats |= {
            Decimal(each[0][1:]) for each in placeholders_of(*pair) if each[0][1:].isdecimal()
        }  # `% 1`
        for amount in added:
            if not amount.minor and repeats.isdisjoint(amount.values):
                return self.at(pair.mt, amount.start, amount.end, self.added)
        return None

    def _changed(self, pair: Pair, sent: Amount, got: Amount) -> Reason:
        original = pair.source.quote(sent.start, sent.end)
        same = original == pair.mt.quote(got.start, got.end)
        message = (
            "“{}” has another value in the target language than in the source." if same else self.changed
        )
        return self.at(pair.mt, got.start, got.end, message, original)


def _agree(source: Side, mt: Side, a: Amount, b: Amount) -> bool:
    if a.units != b.units and a.values[0] == b.values[0] and {a.units, b.units} == {(PERCENT,), ()}:
        return (mt if a.units else source).speaks_of_percent
    return (
        {a.sign, b.sign} != {"minus", ""} and {a.bound, b.bound} != {"<", ">"} and not clash(a.units, b.units)
    )


def _pair_off(source: Side, mt: Side, fit: Callable[[Amount, Amount], bool]) -> list[tuple[Amount, Amount]]:
    """Takes amounts that share a value, and fit, out of both sides."""
    if not source.left or not mt.left:
        return []
    waiting = defaultdict[object, deque[Amount]](deque)
    for amount in mt.left:
        for value in amount.values:
            waiting[value].append(amount)
    pairs, taken = [], set[Amount]()
    for amount in source.left:
        for value in amount.values:
            queue = waiting[value]
            while queue and queue[0] in taken:
                queue.popleft()
            candidates = (other for other in islice(queue, _MOST_TRIED) if other not in taken)
            if partner := next((other for other in candidates if fit(amount, other)), None):
                pairs.append((amount, partner))
                taken.update((amount, partner))
                break
    for side in source, mt:
        side.left = [amount for amount in side.left if amount not in taken]
    return pairs


def _unexcused(side: Side, other: Side) -> list[Amount]:
    return [
        amount
        for n, amount in enumerate(side.left)
        if n >= MOST_EXCUSED or not is_said_otherwise(amount, other.plain, other.amounts, other.conventions)
    ]
