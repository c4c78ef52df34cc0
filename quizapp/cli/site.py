"""The commands that run a site."""

import os
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import click

from quizapp.cli.options import data_folder, database_url

_port = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="The port to listen on; 0 picks a free one.  [default: 8000]",
)


@click.command()
@data_folder
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@_port
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    default=2,
    metavar="N",
    help="Server processes; always 1 on Windows.  [default: 2]",
)
def serve(folder: Path, host: str, port: int, workers: int) -> None:
    """Serve the site, first creating or upgrading its database.

    Set QUIZAPP_DATABASE_URL to use PostgreSQL in place of SQLite.
    """
    from quizapp.course.database import Database
    from quizapp.course.people.links import first_administrator_token
    from quizapp.course.site import prepare
    from quizapp.exchange.mail import configured_mailer
    from quizapp.exchange.sign_on_settings import configured_sign_on, takes_passwords
    from quizapp.exchange.site_address import site_url
    from quizapp.web import server
    from quizapp.web.log import log_settings
    from quizapp.web.proxy import trusted_proxies

    configured_mailer(os.environ)  # refuses a bad setting here, not in every worker
    sign_on = configured_sign_on(os.environ)
    takes_passwords(os.environ)
    trusted_proxies(os.environ)
    log_settings(os.environ)
    address = server.free_address(host, port)
    site = prepare(folder.expanduser(), database_url())
    with closing(Database(site.url)) as db, db.explaining_failure():
        token = first_administrator_token(db, site.secret)

    lines = [f"quizapp is serving at {address.url} (Ctrl-C stops it)", f"Data folder: {folder}"]
    if sign_on:
        lines += [f"Single sign-on: {sign_on.issuer}, with the redirect URI {sign_on.redirect_url}"]
    if token:
        lines += ["", "Open this one-time link to make the first administrator:"]
        lines += [f"  {site_url(os.environ) or address.url}/welcome/{token}"]
    server.serve(server.site_loader(site), address, workers, lambda: click.echo("\n".join(lines)))


@click.command()
@_port
def demo(port: int) -> None:
    """Serve a throw-away course with a simulated class."""
    from tempfile import TemporaryDirectory

    from quizapp.course.database import Database
    from quizapp.course.demo import build_demo
    from quizapp.course.site import prepare
    from quizapp.web import server

    address = server.free_address("127.0.0.1", port)
    with TemporaryDirectory(prefix="quizapp-demo-") as folder:
        site = prepare(Path(folder))
        with closing(Database(site.url)) as db:
            sign_ins = build_demo(db, datetime.now(UTC))
        lines = [
            f"The demo is serving at {address.url} (Ctrl-C stops it and deletes its data)",
            "Its class is simulated. Sign in as either of these:",
            *(f"  username: {each.username:<10}  password: {each.password}" for each in sign_ins),
        ]
        load = server.site_loader(site, demo=True)
        server.serve(load, address, 1, lambda: click.echo("\n".join(lines)))


COMMANDS = [serve, demo]
