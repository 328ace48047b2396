"""Keeping other sites out. Any page open in the same browser can send requests to loopback."""

import secrets
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask) -> None:
    """Answer only to loopback's names, and take writes only from this server's own pages."""
    token = secrets.token_urlsafe(32)
    app.jinja_env.globals["token"] = token

    @app.before_request
    def check() -> None:
        # A site can point its own name at 127.0.0.1, and would then be allowed to read the pages.
        if not _is_loopback(request.headers.get("Host", "")):
            abort(Response("Open this page at 127.0.0.1 or localhost.", 403, mimetype="text/plain"))
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return
        own = f"{request.scheme}://{request.host}"
        site = request.headers.get("Sec-Fetch-Site", "same-origin")
        if request.headers.get("Origin", own) != own or site != "same-origin":
            abort(403, "The request came from another site, so nothing was saved.")
        if not secrets.compare_digest(request.form.get("token", "").encode(), token.encode()):
            abort(403, "This page is from an earlier start, so nothing was saved. Reload it.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _is_loopback(host: str) -> bool:
    """Any port will do, since a tunnel may give the page another."""
    try:
        return "@" not in host and urlsplit(f"//{host}").hostname in LOOPBACK_NAMES
    except ValueError:
        return False
