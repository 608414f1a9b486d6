"""Rendering of a text with inline glosses."""

from collections.abc import Callable
from html import escape

import pandas as pd

_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Glossed text</title>
<style>
main {{ max-width: 44em; margin: 2em auto; padding: 0 1em; white-space: pre-wrap;
  font: 1.15rem/2.2 Georgia, serif; }}
rt {{ color: #0061a0; font: 0.7em system-ui, sans-serif; }}
</style>
<main>{body}</main>
</html>
"""


def render_text(text: str, glosses: pd.DataFrame) -> str:
    """Return `text` with each of `glosses` in brackets after its word."""
    return _insert_glosses(text, glosses, str, "{} [{}]")


def render_html_fragment(text: str, glosses: pd.DataFrame) -> str:
    """Return `text` as escaped HTML, with `glosses` as ruby annotations."""
    return _insert_glosses(text, glosses, escape, "<ruby>{}<rp> [</rp><rt>{}</rt><rp>]</rp></ruby>")


def render_html_page(text: str, glosses: pd.DataFrame, language: str = "") -> str:
    """Return the HTML fragment of `text` and `glosses` as a standalone page in `language`."""
    return _PAGE.format(language=escape(language), body=render_html_fragment(text, glosses))


def _insert_glosses(
    text: str, glosses: pd.DataFrame, quote: Callable[[str], str], markup: str
) -> str:
    pieces, offset = [], 0
    for start, end, gloss in glosses[["start", "end", "gloss"]].itertuples(index=False):
        pieces += [quote(text[offset:start]), markup.format(quote(text[start:end]), quote(gloss))]
        offset = end
    return "".join([*pieces, quote(text[offset:])])
