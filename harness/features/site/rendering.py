"""This module fills the templates. Whatever they are given is escaped, and nothing in it hides."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from harness.text import clip, every_blank_shown, name_of, plural, visible


def render(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("harness.features.site"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_made_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        clip=clip, name_of=name_of, number=_number, plural=plural, source=_source
    )
    return environment


def _made_visible(value: object) -> object:
    """A template gets a text exactly as it is by escaping it first, with the filter `e`."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return visible(value, keep="\n\t")
    return value


def _number(value: int | None) -> str:
    if value is None:
        return "–"
    return f"{value:,}"


def _source(text: str) -> str:
    return every_blank_shown(text, keep="\n\t")
