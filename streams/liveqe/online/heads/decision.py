"""Accept, light edit or full edit, and why. A segment is accepted only where the evidence bounds the risk."""

import zlib
from copy import deepcopy
from math import ceil
from typing import ClassVar

from liveqe.events import Prediction, Reason
from liveqe.online.decisions import Verdict, hopeless
from liveqe.online.distribution import exceedance
from liveqe.online.evidence import Evidence, Head
from liveqe.online.example import Context, Lesson
from liveqe.online.gate import ALARM, MIN_ERRORS, Gate
from liveqe.settings import Policy

MAX_GATES = 8_000  # the one that has gone longest without a post-edit then makes way
SEEN_ENGINE = 100  # recent post-edits, with which an engine may use evidence that names none

_BLANK = Gate()
_CORRECTED = Reason("corrected", "An editor has corrected this very translation before.")
_UNREAD = Reason("unread", "This editor seems to confirm segments unread, so their record is no evidence.")
_AUDIT = Reason("audit", "It would have been accepted, and was drawn for the audit.")


def gate_name(limit: float, engine: str | None, domain: str | None) -> str:
    """A gate with no domain has the evidence of all domains. The engine None stands for any known one."""
    return f"{limit:g}\0{engine}\0{domain or ''}" if engine is not None else f"{limit:g}\0{domain or ''}"


class Decision(Head):
    name: ClassVar = "decision"

    gates: dict[str, Gate] = {}  # by `gate_name`
    doubted: list[int] = []  # the editors whose post-edits have been taken out

    def connect(self, word_signals: tuple[str, ...], sentence_signals: tuple[str, ...]) -> None:
        for gate in self.gates.values():
            if gate.count and not gate.fitted:
                gate.fit()

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        reasons, p_over = prediction.reasons, exceedance(evidence.cdf, policy.max_hter)
        reasons += [_CORRECTED] * evidence.corrected + [_UNREAD] * evidence.doubted
        verdict = Verdict("light_edit", None if reasons else p_over, policy.max_hter, 0.0, policy.risk)
        doubt = self._doubt(evidence, policy, p_over)
        if prediction.hter > policy.full_edit_above:
            verdict.decision = "full_edit"
            reasons.append(Reason("effort", f"Its predicted HTER is {prediction.hter:.0%}."))
            reasons += [doubt] if doubt and doubt.needed else []
        elif doubt:
            reasons.append(doubt)
        elif not reasons and zlib.crc32(prediction.prediction_id.encode()) < policy.audit * 2**32:
            verdict.audit = policy.audit
            reasons.append(_AUDIT)
            prediction.flags.append("audit")
        elif not reasons:
            verdict.decision = "accept"
        prediction.decision, evidence.verdict = verdict.decision, verdict

    def weight(self, context: Context, verdict: Verdict | None) -> float:
        """How many segments a post-edit stands for."""
        if not (verdict and verdict.audit):
            return 1.0
        return self.gates.get(gate_name(verdict.max_hter, context.engine or "", None), _BLANK).weight(verdict)

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        for editor in lesson.doubted:
            if editor not in self.doubted:
                self.forget(editor)
        self.doubted, verdict, context = lesson.doubted, lesson.verdict, evidence.example.context
        if not (verdict and verdict.p_over is not None and lesson.trusted) or evidence.editor in self.doubted:
            return
        for domain in dict.fromkeys((context.domain, None)):
            name = gate_name(verdict.max_hter, context.engine or "", domain)
            gate = self.gates.pop(name, None) or deepcopy(self._inherited(evidence, verdict.max_hter, domain))
            self.gates[name] = gate = gate or Gate()
            gate.learn(verdict, lesson.edits.hter, evidence.editor, lesson.weight)
            if gate.alarm > ALARM:
                self._start_over(name, everywhere=domain is None)
        while len(self.gates) > MAX_GATES:
            del self.gates[next(iter(self.gates))]

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        context, verdict = evidence.example.context, old.verdict
        for domain in dict.fromkeys((context.domain, None)):
            if verdict and (
                gate := self.gates.get(gate_name(verdict.max_hter, context.engine or "", domain))
            ):
                gate.revise(verdict, old.edits.hter, new.edits.hter, evidence.editor)

    def forget(self, editor: int) -> None:
        for gate in self.gates.values():
            gate.forget(editor)

    def _doubt(self, evidence: Evidence, policy: Policy, p_over: float) -> Reason | None:
        """Why the risk of accepting the segment is not known to be within the policy's."""
        (_, domain, engine, *_), limit, risk = evidence.example.context, policy.max_hter, policy.risk
        if not risk:
            return Reason("policy", "The allowed risk is 0, so nothing is accepted.")
        gate = self.gates.get(gate_name(limit, engine or "", domain)) or self._inherited(
            evidence, limit, domain
        )
        if (needed := ceil(MIN_ERRORS / risk) - (gate.count if gate else 0)) > 0 or gate is None:
            kind, what = "evidence", "this domain"
            everywhere = self.gates.get(gate_name(limit, engine or "", None), _BLANK).count
            if everywhere * risk < MIN_ERRORS <= (evidence.learned - everywhere) * risk:
                kind, what = "new_engine", "this MT engine"
            return Reason(
                kind,
                f"There are too few post-edits of {what}. It needs at least {needed} more.",
                needed=needed,
            )
        estimate, bound, samples = gate.risk(p_over, evidence.editor)
        if bound <= risk and p_over < hopeless(risk):
            return None
        if p_over >= hopeless(risk) or (estimate >= risk and (p_over > risk or samples * risk >= MIN_ERRORS)):
            return Reason("risk", "The chance that it needs more than a small edit is too high.")
        needed = gate.needed(risk, estimate, bound, samples)
        message = f"Too few post-edits show that such segments are safe. About {needed:,} more are needed."
        return Reason("evidence", message, needed=needed)

    def _inherited(self, evidence: Evidence, limit: float, domain: str | None) -> Gate | None:
        return self.gates.get(gate_name(limit, None, domain)) if evidence.engine_seen > SEEN_ENGINE else None

    def _start_over(self, name: str, everywhere: bool) -> None:
        """An engine that has got worse must earn acceptance again: in one domain, or in all of them."""
        for other in self.gates:
            if other == name or (everywhere and other.startswith(name)):
                self.gates[other] = Gate()
