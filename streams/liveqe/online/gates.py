"""A shard's gates, and which of them a segment meets.

For each limit on HTER there is one for each engine in each domain, and one for each engine in all domains.
One more has the translations that an editor had approved before, whoever made them.
"""

from copy import deepcopy
from functools import lru_cache
from typing import NamedTuple

import msgspec

from liveqe.online.decisions import Verdict
from liveqe.online.evidence import Evidence
from liveqe.online.example import MEMORY, Context
from liveqe.online.gate import ALARM, Gate

MAX_GATES = 8_000  # the one that has gone longest without a post-edit then makes way
SEEN_ENGINE = 100  # recent post-edits, with which an engine may use evidence that names none
_BLANK = Gate()


class Scope(NamedTuple):
    """A domain of "" stands for all. Evidence from before engines were told apart has no engine, and that of
    the approved translations has no domain either.
    """

    limit: float
    engine: str | None
    domain: str | None


@lru_cache(maxsize=4096)
def _scope(limit: float, engine: str | None = None, domain: str | None = None) -> Scope:
    """Limits that agree in six digits share their gates."""
    return Scope(float(f"{limit:g}"), engine, domain)


class Gates(msgspec.Struct):
    scopes: dict[Scope, Gate] = {}  # the last used last
    engines: list[str] = []  # the first two that were learned, but for translation memories

    def of(self, evidence: Evidence, limit: float) -> tuple[Gate, Gate, Gate]:
        """The segment's own gate, its engine's in all domains, and that of the approved translations."""
        context, find = evidence.example.context, self.scopes.get
        own, everywhere = (
            _scope(limit, engine := self._engine(context), context.domain or ""),
            _scope(limit, engine, ""),
        )
        return (
            find(own) or self._inherited(evidence, own),
            find(everywhere) or self._inherited(evidence, everywhere),
            find(_scope(limit), _BLANK),
        )

    def by_engine(self, limit: float) -> list[Gate]:
        """Each engine's gate for all domains."""
        return [
            gate
            for scope, gate in self.scopes.items()
            if scope.engine is not None and scope == _scope(limit, scope.engine, "")
        ]

    def weight(self, context: Context, verdict: Verdict) -> float:
        """How many segments a post-edit stands for."""
        return self.scopes.get(_scope(verdict.max_hter, self._engine(context), ""), _BLANK).weight(verdict)

    def learn(self, evidence: Evidence, verdict: Verdict, hter: float, weight: float) -> None:
        engine = self._engine(evidence.example.context)
        if engine not in self.engines and engine != MEMORY:
            self.engines = [*self.engines, engine][:2]
        for scope in self._met(engine, evidence.example.context.domain, verdict):
            self.scopes[scope] = gate = self.scopes.pop(scope, None) or deepcopy(
                self._inherited(evidence, scope)
            )
            gate.learn(verdict, hter, evidence.editor, weight)
            if gate.alarm > ALARM:  # an engine that has got worse must earn acceptance again
                within = (
                    (other for other in self.scopes if other[:2] == scope[:2])
                    if scope.domain == ""
                    else [scope]
                )
                self.scopes |= {other: Gate() for other in within}
        while len(self.scopes) > MAX_GATES:
            del self.scopes[next(iter(self.scopes))]

    def revise(self, evidence: Evidence, verdict: Verdict, old: float, new: float) -> None:
        context = evidence.example.context
        for scope in self._met(self._engine(context), context.domain, verdict):
            if gate := self.scopes.get(scope):
                gate.revise(verdict, old, new, evidence.editor)

    def forget(self, editor: int) -> None:
        for gate in self.scopes.values():
            gate.forget(editor)

    def fit_new(self) -> None:
        """Works out the curves of gates that a migration has made."""
        for gate in self.scopes.values():
            if gate.count and not gate.fitted:
                gate.fit()

    def _met(self, engine: str, domain: str | None, verdict: Verdict) -> list[Scope]:
        if verdict.p_over is None:
            return []
        limit = verdict.max_hter
        own = [_scope(limit, engine, domain)] if domain else []
        return [*own, _scope(limit, engine, "")] + [_scope(limit)] * verdict.approved

    def _engine(self, context: Context) -> str:
        """A segment that names no engine is taken to be of the only one that the shard knows."""
        return context.engine or (self.engines[0] if len(self.engines) == 1 else "")

    def _inherited(self, evidence: Evidence, scope: Scope) -> Gate:
        """What an engine that is well known starts from."""
        if scope.engine is None or evidence.engine_seen <= SEEN_ENGINE:
            return _BLANK
        return self.scopes.get(scope._replace(engine=None), _BLANK)
