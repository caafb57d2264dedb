"""A shard's gates, and which of them a segment meets.

For each limit on HTER there is one for each engine in each domain, and one for each engine in all domains.
One more has the translations that an editor had approved before, whoever made them.
"""

from copy import deepcopy
from functools import lru_cache

import msgspec

from liveqe.online.decisions import Verdict
from liveqe.online.evidence import Evidence
from liveqe.online.example import MEMORY, Context
from liveqe.online.gate import ALARM, Gate

MAX_GATES = 8_000  # the one that has gone longest without a post-edit then makes way
SEEN_ENGINE = 100  # recent post-edits, with which an engine may use evidence that names none
_BLANK = Gate()


@lru_cache(maxsize=4096)
def _name(limit: float, *scope: str) -> str:
    """The scope is an engine and a domain; a domain alone, for evidence that names no engine; or nothing."""
    return "\0".join((f"{limit:g}", *scope))


class Gates(msgspec.Struct):
    named: dict[str, Gate] = {}
    engines: list[str] = []  # the first two that were learned, but for translation memories

    def of(self, evidence: Evidence, limit: float) -> tuple[Gate, Gate, Gate]:
        """The segment's own gate, its engine's in all domains, and that of the approved translations."""
        context = evidence.example.context
        own, everywhere = (
            self.named.get(_name(limit, self._engine(context), domain))
            or self._inherited(evidence, limit, domain)
            for domain in (context.domain or "", "")
        )
        return own, everywhere, self.named.get(_name(limit), _BLANK)

    def by_engine(self, limit: float) -> list[Gate]:
        """Each engine's gate for all domains."""
        scopes = ((name.split("\0"), gate) for name, gate in self.named.items())
        return [gate for parts, gate in scopes if parts[0] == _name(limit) and parts[2:] == [""]]

    def weight(self, context: Context, verdict: Verdict | None) -> float:
        """How many segments a post-edit stands for."""
        if not (verdict and verdict.audit):
            return 1.0
        return self.named.get(_name(verdict.max_hter, self._engine(context), ""), _BLANK).weight(verdict)

    def learn(self, evidence: Evidence, verdict: Verdict, hter: float, weight: float) -> None:
        if (engine := self._engine(evidence.example.context)) not in (MEMORY, *self.engines):
            self.engines = [*self.engines, engine][:2]
        for scope in self._scopes(evidence.example.context, verdict):
            name = _name(verdict.max_hter, *scope)
            gate = self.named.pop(name, None) or deepcopy(
                self._inherited(evidence, verdict.max_hter, scope[1]) if scope else _BLANK
            )
            self.named[name] = gate
            gate.learn(verdict, hter, evidence.editor, weight)
            if gate.alarm > ALARM:  # an engine that has got worse must earn acceptance again
                everywhere = scope == (engine, "")
                self.named |= {
                    other: Gate()
                    for other in self.named
                    if other == name or (everywhere and other.startswith(name))
                }
        while len(self.named) > MAX_GATES:
            del self.named[next(iter(self.named))]

    def revise(self, evidence: Evidence, verdict: Verdict, old: float, new: float) -> None:
        for scope in self._scopes(evidence.example.context, verdict):
            if gate := self.named.get(_name(verdict.max_hter, *scope)):
                gate.revise(verdict, old, new, evidence.editor)

    def forget(self, editor: int) -> None:
        for gate in self.named.values():
            gate.forget(editor)

    def fit_new(self) -> None:
        """Works out the curves of gates that a migration has made."""
        for gate in self.named.values():
            if gate.count and not gate.fitted:
                gate.fit()

    def _scopes(self, context: Context, verdict: Verdict) -> list[tuple[str, ...]]:
        if verdict.p_over is None:
            return []
        engine = self._engine(context)
        return [(engine, domain) for domain in dict.fromkeys((context.domain or "", ""))] + [
            ()
        ] * verdict.approved

    def _engine(self, context: Context) -> str:
        """A segment that names no engine is taken to be of the only one that the shard knows."""
        return context.engine or (self.engines[0] if len(self.engines) == 1 else "")

    def _inherited(self, evidence: Evidence, limit: float, domain: str) -> Gate:
        return self.named.get(_name(limit, domain), _BLANK) if evidence.engine_seen > SEEN_ENGINE else _BLANK
