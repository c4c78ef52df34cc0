"""Someone at a browser, played through Flask's test client."""

from datetime import UTC, datetime

from bs4 import BeautifulSoup

from quizapp.course.people import sign_ins


class Page:
    def __init__(self, response):
        self.status, self.path = response.status_code, response.request.path
        self.headers, self.source = response.headers, response.text
        self.html = BeautifulSoup(response.text, "html.parser")
        self.text = " ".join(self.html.get_text(" ").split())

    def fields(self, form):
        inputs = form.select("input[name]:not([type=radio], [type=checkbox]), input[checked]")
        values = {}
        for field in inputs:
            values.setdefault(field["name"], []).append(field.get("value", ""))
        return values

    @property
    def answers(self):
        fields = self.fields(self.html).items()
        return {k.removeprefix("answer-"): v[0] for k, v in fields if k.startswith("answer-")}


class Visitor:
    def __init__(self, app, account=None):
        self.client = app.test_client()
        self.token = self.get("/sign-in").html.select_one("[name=csrf_token]")["value"]
        if account:
            with self.client.session_transaction() as session:
                session["_user_id"] = sign_ins.start(
                    app.extensions["database"], account, datetime.now(UTC)
                )

    def get(self, url):
        self.page = Page(self.client.get(url, follow_redirects=True))
        return self.page

    def post(self, url, fields=()):
        data = {"csrf_token": self.token, **dict(fields)}
        self.page = Page(self.client.post(url, data=data, follow_redirects=True))
        return self.page

    def follow(self, text):
        return self.get(self.page.html.find("a", string=text)["href"])

    def press(self, text, fields=()):
        """Sends the form of the button with this text, as filled in on the page and here."""
        button = self.page.html.find("button", string=text)
        form = button.find_parent("form") or self.page.html.find(id=button["form"])
        url = form.get("action", self.page.path).partition("#")[0]
        return self.post(url, {**self.page.fields(form), **dict(fields)})


def boxes(answers):
    return {f"answer-{name}": text for name, text in answers.items()}
