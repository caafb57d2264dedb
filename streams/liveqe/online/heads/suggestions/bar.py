"""The margin that a fix needs to be applied.

It falls a step with each segment made better and rises `ODDS` steps with each one made worse, so on any
stream it settles where their numbers stand at `ODDS` to 1, or better if it reaches its floor.
"""

import msgspec

ODDS = 3.4
LOWEST, HIGHEST = 0.05, 0.9
FIRST_STEP, LAST_STEP, SETTLING = 0.05, 0.004, 8  # the step halves over the first so many segments
USUAL, EASING = 0.45, 0.02  # above this it sinks with each post-edit, so that nothing is barred for ever


class Bar(msgspec.Struct):
    height: float = LOWEST
    judged: int = 0

    def learn(self, saved: int) -> None:
        """`saved` counts the edits that the applied fixes saved, and is 0 if there were none."""
        step = max(LAST_STEP, FIRST_STEP / (1 + self.judged / SETTLING))
        change = step * (ODDS * (saved < 0) - (saved > 0)) - EASING * max(0.0, self.height - USUAL)
        self.height, self.judged = min(HIGHEST, max(LOWEST, self.height + change)), self.judged + bool(saved)
