"""The health check, with a relay before PostgreSQL that a test can cut or hold."""

import select
import socket
import threading
from contextlib import closing, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

from quizapp.course.database import Database
from quizapp.course.site import prepare
from quizapp.web.app import create_app


class Relay(BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.database) as far, suppress(OSError):
            other = {self.request: far, far: self.request}
            while True:
                end = select.select(list(other), [], [])[0][0]
                self.server.flowing.wait()
                if self.server.cut or not (data := end.recv(65536)):
                    return
                other[end].sendall(data)


@pytest.fixture
def relay(tmp_path, new_postgres_database):
    url = prepare(tmp_path, new_postgres_database()).url
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads, relay.database = True, (url.host, url.port)
        relay.url, relay.cut = url.set(port=relay.server_address[1]), False
        relay.flowing = threading.Event()
        relay.flowing.set()
        threading.Thread(target=relay.serve_forever, args=(0.01,)).start()
        yield relay
        relay.flowing.set()
        relay.shutdown()


def test_a_dead_or_hung_database_is_noticed_and_so_is_its_return(relay):
    with closing(Database(relay.url)) as db:
        client = create_app(db, "a secret for tests").test_client()

        def health():
            reply = client.get("/healthz")
            return reply.status_code, reply.text.strip()

        assert health() == (200, "ok")
        relay.cut = True
        assert health() == (503, "the database cannot be read")
        relay.cut = False
        assert health() == (200, "ok")
        relay.flowing.clear()
        assert health() == (503, "the database does not answer")
        relay.flowing.set()
        assert health() == (200, "ok")
