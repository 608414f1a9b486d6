"""The labels of form fields, which templates show and messages use in place of option names."""

import flask

from corpusdb.commands.option_names import translate_options, use_option_style
from corpusdb.commands.parameters import Parameter

UNIT_LABELS = {"word": "words", "stem": "stems"}
_FIELD_LABELS = {
    "by": "By",
    "period": "Years",
    "regex": "Regex",
    "show": "Show",
    "sort": "Sort by",
    "text": "Text",
    "unit": "Count",
    "where": "Where",
}
_FIELD_LABELS_BY_PATH = {
    "/compare": {"base": "Compare", "target": "with"},
    "/gloss": {"base": "Written in", "target": "for readers of"},
    "/word": {"base": "From", "target": "to"},
}


def get_field_label(name: str) -> str | None:
    """The label of the field for the parameter `name` on the requested page, if there is one."""
    return _FIELD_LABELS_BY_PATH.get(flask.request.path, {}).get(name, _FIELD_LABELS.get(name))


def format_for_page(parameter: Parameter, value: str | bool | None) -> str | None:
    """The explorer's OptionStyle; an option without a field keeps the terminal's spelling."""
    if (label := get_field_label(parameter.name)) is None:
        return None
    return f"“{label}: {UNIT_LABELS.get(value, value)}”" if isinstance(value, str) else f"“{label}”"


def label_options(message: str) -> str:
    """Replace the options in `message` by their labels on the requested page.

    Pages share jobs, so messages keep the terminal's spelling until they are rendered.
    """
    with use_option_style(format_for_page):
        return translate_options(message)
