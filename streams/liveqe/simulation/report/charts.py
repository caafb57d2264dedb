"""The report's two charts. They hold no text of the user's."""

from liveqe.pages.charts import Axis, line_chart
from liveqe.simulation.report.sheet import Figures

LEARNERS = {"adaptive": "liveqe", "mean": "Each editor's running mean"}
PROMISES = {"p_no_edit": "No edit is needed", "p_bad": "A word will change"}
MIN_CASES = 10  # for a point of calibration


def charts(curves: list[Figures], calibration: dict[str, list[Figures]]) -> dict[str, str]:
    errors = {
        name: [(step["rows"], 100 * step["mae"][key]) for step in curves] for key, name in LEARNERS.items()
    }
    promises = {
        name: [(each["predicted"], each["real"]) for each in calibration[key] if each["cases"] >= MIN_CASES]
        for key, name in PROMISES.items()
    }
    return {
        "learning": line_chart(errors, Axis("Segments replayed", "~s"), Axis("Prediction error", "~r")),
        "calibration": line_chart(
            promises, Axis("Predicted chance", ".0%"), Axis("How often it was so", ".0%"), diagonal=True
        ),
    }
