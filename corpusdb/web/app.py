"""The Flask application: its pages, its guards, and how errors are shown."""

import shlex
import time
from functools import partial

import flask
import jinja2
from werkzeug.exceptions import HTTPException, SecurityError

from corpusdb.commands.option_names import format_for_terminal, use_option_style
from corpusdb.database import Database
from corpusdb.errors import CorpusError
from corpusdb.query.parsing import split_excerpt
from corpusdb.report.page import STYLESHEET_PATH
from corpusdb.store.cache import Cache
from corpusdb.web.access_token import require_token
from corpusdb.web.fields import UNIT_LABELS, get_field_label, label_options
from corpusdb.web.formatting import format_count, format_number
from corpusdb.web.jobs import JobRunner
from corpusdb.web.pages import compare, console, corpus, curves, lines, runs, word
from corpusdb.web.request_context import Explorer, NoCorpusError, get_explorer

LOOPBACK = "127.0.0.1"
_PAGES = curves, lines, word, compare, corpus, runs, console
# Holds the vectors of every decade of a long corpus, which a word page reads together.
_CACHE_SIZE = 128
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    database: Database, *, token: str | None = None, render_timeout: float = 0.08
) -> flask.Flask:
    """Build the explorer for `database`. With `token`, every request must carry it.

    A page waits `render_timeout` seconds for its jobs, and then polls for the unfinished ones.
    """
    if not database.store.read_only:
        raise CorpusError("The explorer needs a database opened with read_only=True.")
    database.store.cache = Cache(_CACHE_SIZE)
    app = flask.Flask(__name__)
    # Prevents DNS rebinding, by which another site could read the responses.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
    app.extensions["explorer"] = Explorer(database, JobRunner(), render_timeout)
    app.jinja_options = {
        "undefined": jinja2.StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    for function in format_count, format_number, label_options, split_excerpt:
        app.add_template_filter(function)
    app.add_template_filter("{:,}".format, "thousands")
    app.jinja_env.globals.update(get_field_label=get_field_label, unit_labels=UNIT_LABELS)
    # Errors keep the terminal's spelling of options until `label_options` renders them.
    app.wsgi_app = use_option_style(format_for_terminal)(app.wsgi_app)  # type: ignore[method-assign]
    for page in _PAGES:
        app.register_blueprint(page.blueprint)
    app.add_url_rule("/static/sections.css", "sections", lambda: flask.send_file(STYLESHEET_PATH))
    app.before_request(_record_start_time)
    app.before_request(_reject_cross_site_fetch)
    if token is not None:
        app.before_request(partial(require_token, token))
    app.after_request(_add_security_headers)
    app.register_error_handler(SecurityError, _handle_untrusted_host)
    app.register_error_handler(HTTPException, _handle_http_error)
    app.register_error_handler(NoCorpusError, _handle_no_corpus)
    app.register_error_handler(CorpusError, lambda error: _render_error(str(error), 400))
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)  # compile before the first request
    return app


def _record_start_time() -> None:
    flask.g.started_at = time.monotonic()


def _reject_cross_site_fetch() -> None:
    """Another site cannot read a response, but could time it or overload the server."""
    headers = flask.request.headers
    is_cross_site = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if is_cross_site and headers.get("Sec-Fetch-Dest") != "document":
        flask.abort(403, "Another site may link to the explorer, but not fetch from it.")


def _add_security_headers(response: flask.Response) -> flask.Response:
    response.headers.update(_SECURITY_HEADERS)
    return response


def _handle_untrusted_host(_: SecurityError) -> flask.Response:
    message = f"The explorer answers only at {LOOPBACK} and localhost.\n"
    return flask.Response(message, 400, mimetype="text/plain")


def _handle_no_corpus(_: NoCorpusError) -> str:
    database = shlex.quote(get_explorer().database.store.name)
    return flask.render_template("empty.html", database=database)


def _handle_http_error(error: HTTPException) -> tuple[str, int]:
    messages: dict[int | None, str] = {
        404: "There is no such page.",
        500: "This is a bug in corpusdb. The terminal that runs it shows the details.",
    }
    return _render_error(messages.get(error.code, str(error.description)), error.code or 500)


def _render_error(message: str, code: int) -> tuple[str, int]:
    return flask.render_template("error.html", message=message), code
