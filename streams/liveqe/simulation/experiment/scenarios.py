"""The pairs of training and test sets in the paper's three tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from random import Random
from statistics import fmean
from typing import NamedTuple

from liveqe.engine.names import shard_named
from liveqe.simulation.experiment.instances import Instance

SAME, USER, BOTH = "same distribution", "user change", "user and domain change"
TRAINING_SIZES, TEST_SIZE = (200, 600, 1_500), 754
MIN_ROWS, MAX_ROWS = 10, 500  # of an editor's training or test set
MAX_DOMAINS = 4


class Part(NamedTuple):
    name: str
    instances: tuple[Instance, ...]

    @property
    def hter(self) -> float:
        return fmean(instance.hter for instance in self.instances)


class Scenario(NamedTuple):
    """`splits` has a training set and a test set for each repeat."""

    table: str
    splits: list[tuple[Part, Part]]


def scenarios(instances: Sequence[Instance], shuffles: int, seed: int) -> list[Scenario]:
    domains: dict[str, list[Instance]] = defaultdict(list)
    for instance in instances:
        tenant, *pair = shard_named(instance.row)
        domains[" ".join(filter(None, (tenant, "-".join(pair), instance.row.domain)))].append(instance)
    found = [_editors(name, domains[name]) for name in sorted(domains, key=lambda name: -len(domains[name]))]
    editors = [roles for roles in found if roles][:MAX_DOMAINS]
    return [*_same_distribution(instances, shuffles, seed), *_changes(editors)]


def _same_distribution(instances: Sequence[Instance], shuffles: int, seed: int) -> Iterator[Scenario]:
    test = min(TEST_SIZE, len(instances) * 2 // 5)
    orders = [tuple(Random(f"{seed} {n}").sample(instances, len(instances))) for n in range(shuffles)]
    if not orders or test < MIN_ROWS:
        return
    for size in sorted({min(size, len(instances) - test) for size in TRAINING_SIZES}):
        splits = [
            (Part(f"{size:,}", order[test : test + size]), Part(f"{test:,}", order[:test]))
            for order in orders
        ]
        yield Scenario(SAME, splits)


Roles = dict[str, tuple[Part, Part]]


def _editors(domain: str, instances: list[Instance]) -> Roles:
    """The most conservative, the most radical and the two most alike. No source is in both halves."""
    places = {source: n for n, source in enumerate(dict.fromkeys(each.row.source for each in instances))}
    halves: dict[str, tuple[list[Instance], list[Instance]]] = defaultdict(lambda: ([], []))
    for instance in instances:
        halves[instance.row.user][places[instance.row.source] % 2].append(instance)
    means = {
        user: fmean(each.hter for half in two for each in half[:MAX_ROWS])
        for user, two in halves.items()
        if min(map(len, two)) >= MIN_ROWS
    }
    ranked = sorted(means, key=means.__getitem__)
    users = {"cons": ranked[0]} if ranked else {}
    if len(ranked) > 1:
        users["rad"] = ranked[-1]
    if len(ranked) > 2:
        users["sim1"], users["sim2"] = min(pairwise(ranked), key=lambda two: means[two[1]] - means[two[0]])

    def part(role: str, half: int) -> Part:
        return Part(f"{domain} {role} ({users[role]})", tuple(halves[users[role]][half][:MAX_ROWS]))

    return {role: (part(role, 0), part(role, 1)) for role in users}


def _changes(editors: list[Roles]) -> Iterator[Scenario]:
    for roles in editors:
        for a, b in (("rad", "cons"), ("cons", "rad"), ("sim1", "sim2"), ("sim2", "sim1")):
            if a in roles and b in roles:
                yield Scenario(USER, [(roles[a][0], roles[b][1])])
    for one, other in permutations(editors, 2):
        for train, test in (
            (one[a][0], other[b][1]) for a in one for b in other if {a, b} <= {"cons", "rad"}
        ):
            if train.instances[0].row.user != test.instances[0].row.user:
                yield Scenario(BOTH, [(train, test)])
