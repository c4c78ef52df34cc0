"""Sends mail through the SMTP server that the environment names."""

import smtplib
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import urlsplit

from quizapp.errors import QuizappError
from quizapp.exchange.site_address import site_url, site_url_for

WAIT_SECONDS = 20  # for each reply of the server

_PORTS = {"starttls": 587, "tls": 465, "none": 25}


@dataclass(frozen=True)
class Letter:
    to: str
    subject: str
    body: str = field(repr=False)


@dataclass(frozen=True)
class Mailer:
    site_url: str  # what mailed links start with, since a request's Host header can be forged
    sender: str
    host: str
    port: int
    security: str
    username: str = ""
    password: str = field(default="", repr=False)

    def send(self, letters: Sequence[Letter]) -> list[str | None]:
        """Uses one connection. Returns why each letter was not sent, or None if it was."""
        outcomes: list[str | None] = []
        try:
            outcomes.extend(self._deliver(letters))
        except (OSError, UnicodeError) as error:
            outcomes += [_cause(error)] * (len(letters) - len(outcomes))
        return outcomes

    def _deliver(self, letters: Sequence[Letter]) -> Iterator[str | None]:
        with closing(self._connect()) as server:
            if self.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if self.username:
                server.login(self.username, self.password)
            for letter in letters:
                try:
                    server.send_message(self._message(letter), to_addrs=[letter.to])
                except (smtplib.SMTPRecipientsRefused, smtplib.SMTPNotSupportedError):
                    yield "the mail server refused the address"
                else:
                    yield None
            with suppress(OSError):
                server.quit()

    def _connect(self) -> smtplib.SMTP:
        name = urlsplit(self.site_url).hostname
        if self.security == "tls":
            context = ssl.create_default_context()
            return smtplib.SMTP_SSL(
                self.host, self.port, name, timeout=WAIT_SECONDS, context=context
            )
        return smtplib.SMTP(self.host, self.port, name, timeout=WAIT_SECONDS)

    def _message(self, letter: Letter) -> EmailMessage:
        message = EmailMessage()
        message["From"], message["To"] = self.sender, letter.to
        # "=?" starts an encoded word, which would be decoded, line breaks and all.
        message["Subject"] = letter.subject.replace("=?", "= ?")
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = make_msgid(domain=urlsplit(self.site_url).hostname)
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(letter.body, cte="quoted-printable")
        return message


def configured_mailer(environment: Mapping[str, str]) -> Mailer | None:
    """None unless a host is named. Settings that cannot work are an error."""

    def setting(name: str) -> str:
        return environment.get(f"QUIZAPP_SMTP_{name}", "").strip()

    if not setting("HOST"):
        site_url(environment)  # a bad address is refused even without mail
        return None
    url = site_url_for("mail", environment)
    if "@" not in parseaddr(setting("FROM"))[1] or not setting("FROM").isprintable():
        raise QuizappError("mail needs QUIZAPP_SMTP_FROM, the address that it is sent from")
    security = setting("SECURITY").lower() or ("tls" if setting("PORT") == "465" else "starttls")
    if security not in _PORTS:
        raise QuizappError("QUIZAPP_SMTP_SECURITY must be starttls, tls or none")
    if security == "none" and setting("USERNAME"):
        raise QuizappError("a mail password is never sent unencrypted: use starttls or tls")
    port = setting("PORT") or str(_PORTS[security])
    if not port.isdecimal() or not 0 < int(port) < 65536:
        raise QuizappError("QUIZAPP_SMTP_PORT must be a port number, such as 587")
    sign_in = setting("USERNAME"), environment.get("QUIZAPP_SMTP_PASSWORD", "")
    return Mailer(url, setting("FROM"), setting("HOST"), int(port), security, *sign_in)


def _cause(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "the mail server refused the site's password"
    if isinstance(error, smtplib.SMTPResponseException):
        return f"the mail server answered with error {error.smtp_code}"
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return "the connection to the mail server could not be encrypted"
    return "the mail server did not answer"
