"""Line charts, as SVG."""

from typing import Any, NamedTuple

import vl_convert

COLOURS = ["#0b6bcb", "#d97706", "#15803d", "#9333ea", "#64748b"]
MIN_POINTS = 4
DOTS_UP_TO = 40  # points; more would hide the lines

Series = dict[str, list[tuple[float, float]]]


class Axis(NamedTuple):
    """`form` is a number format of d3."""

    title: str
    form: str


def line_chart(series: Series, x: Axis, y: Axis, diagonal: bool = False) -> str:
    """Empty unless some series has enough points to show a trend."""
    series = {name: points for name, points in series.items() if len(points) >= MIN_POINTS}
    values = [{"x": a, "y": b, "name": name} for name, points in series.items() for a, b in points]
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
            "mark": {"type": "line", "point": len(values) < DOTS_UP_TO},
            "encoding": axes | {"color": colour},
        }
    ]
    if diagonal:
        ends = [{"x": end, "y": end} for end in (0, 1)]
        line = {"type": "line", "color": "#94a3b8", "strokeDash": [4, 4], "strokeWidth": 1}
        layers.insert(0, {"data": {"values": ends}, "mark": line, "encoding": axes})
    text = {"labelFontSize": 13, "titleFontSize": 13, "titleFontWeight": "normal"}
    config = {
        "view": {"stroke": None},
        "axis": text | {"gridColor": "#e8ecf1", "domain": False, "ticks": False, "labelPadding": 6},
        "legend": text | {"orient": "bottom", "columns": 2},
    }
    return vl_convert.vegalite_to_svg({"width": 360, "height": 220, "layer": layers, "config": config})
