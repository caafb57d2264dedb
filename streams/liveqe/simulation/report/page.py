"""The report as one HTML page that needs no network and runs no script."""

from importlib.resources import files

import jinja2

from liveqe.simulation.report.charts import charts
from liveqe.simulation.report.figures import Figures

MAX_TABLE_ROWS = 30


def _formatted(value: float | None, form: str = ",", scale: float = 1) -> str:
    return "–" if value is None else format(value * scale, form)


def page(report: Figures) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["as"] = _formatted
    template = environment.from_string((files(__package__) / "page.html").read_text(encoding="utf-8"))
    return template.render(report, charts=charts(report), max_rows=MAX_TABLE_ROWS)
