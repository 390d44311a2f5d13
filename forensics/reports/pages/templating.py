"""Filling a template. Every text that goes in is made printable, then escaped."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from gpu_forensics.reports.plain import printable


@jinja2.pass_context
def _finalize(context: jinja2.runtime.Context, value: object) -> object:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return printable(context["shown"](value)) if is_text else value


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FunctionLoader(lambda name: (files(__package__) / name).read_text("utf-8")),
    autoescape=True,
    finalize=_finalize,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def fill(template: str, shown: Callable[[str], str], **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values, shown=shown)
