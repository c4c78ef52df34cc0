"""An LMS's token, score and roster services on loopback, as strict as Canvas or as Moodle."""

import json
import secrets
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import jwt

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
ROSTER_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
LEARNER = "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"
CLIENT_ID = "client-1"
HANG_UP = "hang up"  # a fault: the request takes effect, and its answer is lost


class Lms:
    def __init__(self, kind, url):
        self.kind, self.url = kind, url
        self.tool_key = None  # a public key
        self.members = []
        self.page_size = 50
        self.last_page_leads_to = None
        self.published = True
        self.attempts_allowed = 1
        self.faults = []  # what the next service calls get: a status, HANG_UP, or None for no fault
        self.before_score = lambda: None
        self.tokens, self.assertions = {}, set()
        self.grades, self.stamps, self.attempts = {}, {}, {}  # by line item and user
        self.accepted = []  # each score that took effect
        self.calls = 0

    def line_item(self, number=1):
        return f"{self.url}/items/{number}" + ("?type_id=7" if self.kind == "moodle" else "")

    def enrol(self, user_id, roles=(LEARNER,), **details):
        self.members.append({"user_id": user_id, "roles": list(roles), **details})

    def grade(self, user_id, item=1):
        """As a share of full marks."""
        return self.grades.get((item, user_id))

    def answer(self, path, headers, body):
        """The status, the body and any more headers."""
        where = urlsplit(path)
        if not headers["User-Agent"]:
            return 403, "A User-Agent is required"
        if where.path == "/token":
            return self._token({name: value for name, (value,) in parse_qs(body).items()})
        self.calls += 1
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, int):
            return fault, "<html>Unwell</html>", {"Retry-After": "120"} if fault == 429 else {}
        scopes = self.tokens.get(headers.get("Authorization", "").removeprefix("Bearer "), ())
        if (ROSTER_SCOPE if where.path == "/members" else SCORE_SCOPE) not in scopes:
            return 401, "Invalid access token"
        if where.path == "/members":
            return self._members(parse_qs(where.query), headers)
        reply = self._score(where, headers, json.loads(body))
        return None if fault == HANG_UP else reply

    def _token(self, form):
        try:
            claims = jwt.decode(
                form["client_assertion"],
                self.tool_key,
                ["RS256"],
                audience=f"{self.url}/token",
                issuer=CLIENT_ID,
                subject=CLIENT_ID,
                options={"require": ["exp", "jti", "sub"]},
            )
        except jwt.InvalidTokenError:
            return 400, {"error": "invalid_client"}
        if form["grant_type"] != "client_credentials" or claims["jti"] in self.assertions:
            return 400, {"error": "invalid_request"}
        self.assertions.add(claims["jti"])
        self.tokens[token := secrets.token_hex()] = form["scope"].split()
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": 3600}

    def _members(self, query, headers):
        if headers["Accept"] != ROSTER_TYPE:
            return 406, ""
        start = int(query.get("From", [0])[0])  # a client that lower-cases the link never gets on
        end = start + self.page_size
        more = end < len(self.members)
        following = f"{self.url}/members?From={end}" if more else self.last_page_leads_to
        links = [f'<{self.url}/members>; rel="first"']
        links += [f'<{following}>; rel="next"'] if following else []
        return 200, {"members": self.members[start:end]}, {"Link": ",".join(links)}

    def _score(self, where, headers, score):
        self.before_score()
        _, _, item, *rest = where.path.split("/")
        if rest != ["scores"] or where.query != urlsplit(self.line_item()).query:
            return 404, ""
        if headers["Content-Type"] != "application/vnd.ims.lis.v1.score+json":
            return 400, ""
        if not {"userId", "activityProgress", "gradingProgress", "timestamp"} <= score.keys():
            return 400, ""
        place, stamp = (int(item), score["userId"]), datetime.fromisoformat(score["timestamp"])
        if stamp.tzinfo is None:
            return 400, ""
        learners = (each["user_id"] for each in self.members if LEARNER in each["roles"])
        rules = self._canvas if self.kind == "canvas" else self._moodle
        if refusal := rules(score, place, stamp, score["userId"] in learners):
            return refusal
        kept = ("FullyGraded", "PendingManual") if self.kind == "canvas" else ("FullyGraded",)
        graded = "scoreGiven" in score and score["gradingProgress"] in kept
        self.grades[place] = score["scoreGiven"] / score.get("scoreMaximum", 1) if graded else None
        self.stamps[place] = stamp
        self.accepted.append(score)
        return 200, {"resultUrl": f"{self.url}/results/1"} if self.kind == "canvas" else ""

    def _canvas(self, score, place, stamp, is_learner):
        def error(status, message):
            return status, {"errors": {"type": "error", "message": message}}

        if not is_learner:
            return error(422, "User not found in course or is not a student")
        if not self.published:
            return error(422, "This assignment is still unpublished")
        if stamp < self.stamps.get(place, stamp):
            return error(400, "Provided timestamp is before the last updated timestamp")
        if "scoreGiven" in score and (score["scoreGiven"] < 0 or not score.get("scoreMaximum")):
            return error(422, "The score or its maximum is not valid")
        at = score.get("submission", {}).get("submittedAt")
        if at and datetime.fromisoformat(at) > datetime.now(UTC) + timedelta(minutes=1):
            return error(400, "Provided submitted_at timestamp is in the future")
        extension = score.get("https://canvas.instructure.com/lti/submission", {})
        if extension.get("new_submission", True):
            if self.attempts.get(place, 0) >= self.attempts_allowed:
                return error(422, "The maximum number of allowed attempts has been reached")
            self.attempts[place] = self.attempts.get(place, 0) + 1
        return None

    def _moodle(self, score, place, stamp, is_learner):
        if not is_learner:
            return 400, {"status": 400, "reason": "Incorrect score received"}
        if place in self.stamps and int(stamp.timestamp()) <= int(self.stamps[place].timestamp()):
            return 409, {"status": 409, "reason": "Refusing score with an earlier timestamp"}
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        reply = self.server.lms.answer(self.path, self.headers, sent)
        if reply is None:
            self.close_connection = True
            return
        status, body, *more = reply
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(*more)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@contextmanager
def running(kind):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.lms = Lms(kind, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.lms
        finally:
            server.shutdown()
