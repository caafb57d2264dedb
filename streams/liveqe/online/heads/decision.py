"""Accept, light edit or full edit, and why. A segment is accepted only where evidence bounds the risk."""

import zlib
from math import ceil
from typing import ClassVar

import msgspec

from liveqe.events import Prediction, Reason
from liveqe.online.decisions import Verdict, hopeless
from liveqe.online.evidence import Evidence, Head
from liveqe.online.example import Lesson
from liveqe.online.gates import Gates
from liveqe.online.risk import MIN_ERRORS
from liveqe.settings import Policy

_CORRECTED = Reason("corrected", "An editor has corrected this very translation before.")
_UNREAD = Reason("unread", "This editor seems to confirm segments unread, so their record is no evidence.")
_AUDIT = Reason("audit", "It would have been accepted, and was drawn for the audit.")
_RISK = Reason("risk", "The chance that it needs more than a small edit is too high.")
_POLICY = Reason("policy", "The allowed risk is 0, so nothing is accepted.")


class Decision(Head):
    name: ClassVar = "decision"
    version: ClassVar = 2

    gates: Gates = msgspec.field(default_factory=Gates)
    doubted: list[int] = []  # the editors whose post-edits have been taken out

    def connect(self, word_signals: tuple[str, ...], sentence_signals: tuple[str, ...]) -> None:
        self.gates.fit_new()

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        reasons, p_over = prediction.reasons, evidence.p_over
        if evidence.corrected:
            reasons.append(_CORRECTED)
        if evidence.doubted:
            reasons.append(_UNREAD)
        verdict = Verdict(
            "light_edit", None if reasons else p_over, policy.max_hter, 0.0, policy.risk, evidence.approved
        )
        doubt = self._doubt(evidence, policy, p_over) if policy.risk else _POLICY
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

    def annotate(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.verdict and lesson.verdict.audit:
            lesson.weight = self.gates.weight(evidence.example.context, lesson.verdict)

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        for editor in lesson.doubted:
            if editor not in self.doubted:
                self.gates.forget(editor)
        self.doubted, verdict = lesson.doubted, lesson.verdict
        if verdict and lesson.trusted and evidence.editor not in self.doubted:
            self.gates.learn(evidence, verdict, lesson.edits.hter, lesson.weight)

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        if old.verdict:
            self.gates.revise(evidence, old.verdict, old.edits.hter, new.edits.hter)

    def forget(self, editor: int) -> None:
        self.gates.forget(editor)

    def _doubt(self, evidence: Evidence, policy: Policy, p_over: float) -> Reason | None:
        """Why the risk of accepting the segment is not known to be within the policy's."""
        risk, least = policy.risk, ceil(MIN_ERRORS / policy.risk)
        own, engine, repeats = self.gates.of(evidence, policy.max_hter)
        if (
            evidence.approved
            and engine.count >= least
            and p_over < hopeless(risk)
            and repeats.risk(p_over, evidence.editor)[1] <= risk
        ):
            return None
        if own.count < least:
            is_new = engine.count < least <= evidence.learned - engine.count
            kind, what = ("new_engine", "MT engine") if is_new else ("evidence", "domain")
            message = (
                f"There are too few post-edits of this {what}. It needs at least {least - own.count} more."
            )
            return Reason(kind, message, needed=least - own.count)
        if p_over >= hopeless(risk):
            return _RISK
        estimate, bound, samples = own.risk(p_over, evidence.editor)
        if bound <= risk:
            return None
        if estimate >= risk and (p_over > risk or samples >= least):
            return _RISK
        needed = own.needed(risk, estimate, bound, samples)
        message = f"Too few post-edits show that such segments are safe. About {needed:,} more are needed."
        return Reason("evidence", message, needed=needed)
