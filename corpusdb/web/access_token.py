"""Restricts the explorer to browsers that have opened the address which `serve` printed."""

from secrets import compare_digest
from urllib.parse import urlencode, urlsplit

import flask
from werkzeug.wrappers import Response

TOKEN_PARAMETER = "token"


def require_token(expected_token: str) -> Response | None:
    """Return None if the request may proceed, or else the response that ends it.

    A valid token in the query string is moved into a cookie by a redirect, which keeps it out of
    bookmarks and copied links.
    """
    request = flask.request
    # Cookies are not scoped by port, and several explorers may run at once.
    cookie_name = f"corpusdb-token-{urlsplit(request.host_url).port}"

    def is_valid(token: str) -> bool:
        return compare_digest(token.encode(errors="replace"), expected_token.encode())

    if is_valid(request.args.get(TOKEN_PARAMETER, "")):
        query = [item for item in request.args.items(multi=True) if item[0] != TOKEN_PARAMETER]
        response = flask.redirect(request.base_url + (f"?{urlencode(query)}" if query else ""))
        response.set_cookie(cookie_name, expected_token, httponly=True, samesite="Lax")
        return response
    if is_valid(request.cookies.get(cookie_name, "")):
        return None
    return flask.Response(
        "The access token is missing or has expired. Open the address that `corpusdb serve` "
        "printed, including ?token=...\n",
        403,
        mimetype="text/plain",
    )
