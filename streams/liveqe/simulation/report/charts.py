"""The report's charts, as SVG. They hold no text of the user's."""

from typing import Any

import vl_convert

from liveqe.simulation.report.figures import Figures

COLOURS = ["#0b6bcb", "#d97706", "#15803d", "#9333ea", "#94a3b8"]
LEARNERS = {
    "adaptive": "liveqe",
    "shared": "Shared model",
    "pa": "With PA",
    "osvr": "With OSVR",
    "mean": "Editor's mean",
}
PROMISES = {"hter": "HTER", "p_no_edit": "No edit needed", "p_bad": "Word will change"}
MIN_CASES = 10  # for a point of calibration

Series = dict[str, list[tuple[float, float | None]]]


def _chart(series: Series, x: tuple[str, str], y: tuple[str, str], diagonal: bool = False) -> str:
    """`x` and `y` are an axis's title and its number format."""
    values = [
        {"x": a, "y": b, "name": name} for name, points in series.items() for a, b in points if b is not None
    ]
    if not values:
        return ""
    axes = {
        name: {
            "field": name,
            "type": "quantitative",
            "title": title,
            "axis": {"format": form, "tickCount": 5},
        }
        for name, (title, form) in (("x", x), ("y", y))
    }
    colour = {"field": "name", "title": None, "scale": {"domain": list(series), "range": COLOURS}}
    layers: list[dict[str, Any]] = [
        {
            "data": {"values": values[::-1]},
            "mark": {"type": "line", "point": len(values) < 40},
            "encoding": axes | {"color": colour},
        }
    ]
    if diagonal:
        ends = [{"x": end, "y": end} for end in (0, 1)]
        line = {"type": "line", "color": "#94a3b8", "strokeDash": [4, 4], "strokeWidth": 1}
        layers.insert(0, {"data": {"values": ends}, "mark": line, "encoding": axes})
    text = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal"}
    config = {
        "view": {"stroke": None},
        "axis": text | {"gridColor": "#e8ecf1", "domain": False, "ticks": False, "labelPadding": 6},
        "legend": text | {"orient": "bottom", "columns": 3},
    }
    return vl_convert.vegalite_to_svg({"width": 360, "height": 220, "layer": layers, "config": config})


def charts(report: Figures) -> dict[str, str]:
    risks, curves = report["by_risk"], report["learning_curves"]
    savings = {"Words skipped": "word_share", "Risk met": "risk_met"}
    return {
        "savings": _chart(
            {name: [(point["risk"], point[key]) for point in risks] for name, key in savings.items()},
            ("Risk allowed", ".0%"),
            ("Share", ".1~%"),
        ),
        "learning": _chart(
            {
                name: [(step["rows"], 100 * step["mae"][key]) for step in curves]
                for key, name in LEARNERS.items()
            },
            ("Segments replayed", "~s"),
            ("Mean error, HTER points", "~r"),
        ),
        "calibration": _chart(
            {
                name: [
                    (each["predicted"], each["real"])
                    for each in report["calibration"][key]
                    if each["cases"] >= MIN_CASES
                ]
                for key, name in PROMISES.items()
            },
            ("Predicted", ".0%"),
            ("Real", ".0%"),
            diagonal=True,
        ),
    }
