"""A report as one page that needs nothing else: no script, no font, no network."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, Template

CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_WIDTH, _HEIGHT = 300, 130


def polyline(values: Sequence[float], low: float, high: float) -> str:
    """SVG points for evenly spaced values, in a box of the charts' size."""
    across, up = _WIDTH / max(len(values) - 1, 1), _HEIGHT / ((high - low) or 1)
    return " ".join(f"{place * across:.1f},{_HEIGHT - (value - low) * up:.1f}" for place, value in enumerate(values))


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("taxofit.evaluation", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["count"] = "{:,}".format
    environment.filters["score"] = lambda value: "n/a" if value is None else f"{value:.3f}"
    environment.globals.update(polyline=polyline, width=_WIDTH, height=_HEIGHT)
    return environment.get_template("report.html.j2")


def render_report(report: dict[str, Any]) -> str:
    return _template().render(report)
