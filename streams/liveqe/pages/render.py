"""Turns a page's JSON into HTML that loads nothing and runs no script.

A page is the file `page.html` of its package. It extends `base.html`, and takes its parts from `parts.html`.
"""

import jinja2
import msgspec

from liveqe.pages import formats
from liveqe.pages.marked import direction


def render(package: str, figures: object, **extras: object) -> str:
    """The template sees the figures as their JSON has them, so the page cannot say anything else."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name, ".") for name in (package, "liveqe.pages")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= formats.BY_NAME | {
        "formatted": formats.formatted,
        "direction": direction,
        "paired": zip,
    }
    return environment.get_template("page.html").render(msgspec.to_builtins(figures), **extras)
