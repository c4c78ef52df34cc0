"""Tells the application how a request looked before a proxy passed it on.

The site's own address settles the scheme and the host. From them follow secure cookies, the links
on pages, and the check that a form came from one of those pages. Anybody can send a forwarded
header, so one counts only when it comes from a proxy that the settings name.
"""

from collections.abc import Callable, Iterable, Mapping
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from quizapp.errors import QuizappError
from quizapp.exchange.site_address import site_url

_FORWARDED = {
    "HTTP_X_FORWARDED_FOR": "REMOTE_ADDR",
    "HTTP_X_FORWARDED_HOST": "HTTP_HOST",
    "HTTP_X_FORWARDED_PROTO": "wsgi.url_scheme",
}
_ONLY_HTTPS = ("Strict-Transport-Security", "max-age=31536000")


def trusted_proxies(environment: Mapping[str, str]) -> list[IPv4Network | IPv6Network]:
    listed = environment.get("QUIZAPP_TRUSTED_PROXIES", "").replace(",", " ").split()
    try:
        return [ip_network(each, strict=False) for each in listed]
    except ValueError:
        raise QuizappError(
            "QUIZAPP_TRUSTED_PROXIES must list IP addresses or networks, like ::1, 10.0.0.0/24"
        ) from None


def behind_proxy(app: WSGIApplication, environment: Mapping[str, str]) -> WSGIApplication:
    proxies, site = trusted_proxies(environment), urlsplit(site_url(environment) or "")
    if not proxies and not site.netloc:
        return app

    def is_trusted(peer: str) -> bool:
        address = ip_address(peer)
        address = getattr(address, "ipv4_mapped", None) or address  # when listening on ::
        return any(address in network for network in proxies)

    def as_sent(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if proxies and is_trusted(environ["REMOTE_ADDR"]):
            for header, meaning in _FORWARDED.items():
                # Only the last value is the proxy's own word.
                if value := environ.get(header, "").rpartition(",")[2].strip():
                    environ[meaning] = value
        if site.netloc:
            environ["HTTP_HOST"] = site.netloc
        if site.scheme == "https":
            environ["wsgi.url_scheme"] = "https"
        if environ["wsgi.url_scheme"] != "https":
            return app(environ, start_response)

        # A browser that is set to send no referrer still names the origin of a form.
        environ.setdefault("HTTP_REFERER", environ.get("HTTP_ORIGIN", ""))

        def start(status: str, headers: list[tuple[str, str]], *fault: Any) -> Callable[..., Any]:
            return start_response(status, [*headers, _ONLY_HTTPS], *fault)

        return app(environ, start)

    return as_sent
