"""Which headers are believed, which settings are refused, and the manual's systemd unit."""

import subprocess
import sys

import pytest
from click.testing import CliRunner
from werkzeug import Client, Request, Response

from quizapp.cli.site import serve
from quizapp.web.proxy import behind_proxy
from tests.deployment.deployed import program
from tests.test_docs import example

FORWARDED = {"For": "192.0.2.7", "Host": "quiz.example.edu", "Proto": "https"}


@Request.application
def echo(request):
    return Response(f"{request.remote_addr} {request.url}")


@pytest.mark.parametrize(
    ("proxies", "site", "peer", "seen"),
    [
        ("", "", "127.0.0.1", "127.0.0.1 http://localhost/"),
        ("10.0.0.0/24", "", "10.0.1.5", "10.0.1.5 http://localhost/"),
        ("::1, 10.0.0.0/24", "", "10.0.0.5", "192.0.2.7 https://quiz.example.edu/"),
        ("10.0.0.5", "", "::ffff:10.0.0.5", "192.0.2.7 https://quiz.example.edu/"),
        ("", " HTTPS://a.example.edu:443/ ", "10.0.0.5", "10.0.0.5 https://a.example.edu/"),
        ("10.0.0.5", "https://a.example.edu", "10.0.0.5", "192.0.2.7 https://a.example.edu/"),
    ],
)
def test_forwarded_headers_count_only_from_a_named_proxy(proxies, site, peer, seen):
    app = behind_proxy(echo, {"QUIZAPP_TRUSTED_PROXIES": proxies, "QUIZAPP_SITE_URL": site})
    headers = {f"X-Forwarded-{name}": value for name, value in FORWARDED.items()}
    assert Client(app).get(headers=headers, environ_base={"REMOTE_ADDR": peer}).text == seen


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("QUIZAPP_TRUSTED_PROXIES", "nginx"),
        ("QUIZAPP_ACCESS_LOG", "/var/log/quizapp"),
        ("QUIZAPP_SITE_URL", "https://example.edu/quiz"),
        ("QUIZAPP_SITE_URL", "https://example.edu:port"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_made(tmp_path, name, value):
    result = CliRunner().invoke(serve, ["--data", tmp_path / "data"], env={name: value})
    assert name in str(result.exception) and not (tmp_path / "data").exists()


def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    unit = tmp_path / "quizapp.service"
    text = example("deploying.md", "ini")
    unit.write_text(text.replace("/opt/quizapp/bin/quizapp", sys.executable))
    command = [program("systemd-analyze"), "verify", unit]
    verdict = subprocess.run(command, capture_output=True, text=True)
    assert verdict.returncode == 0 and "quizapp" not in verdict.stderr, verdict.stderr
