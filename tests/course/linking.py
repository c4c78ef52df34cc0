"""A course linked to an LMS course, as launches would leave it."""

from sqlalchemy import insert, select

from quizapp.course import tables
from quizapp.course.lms import platforms, score_changes


def register(db, url, client_id):
    addresses = {name: f"{url}/{name}" for name in ("login", "token", "keys")}
    form = {f"{name}_url": address for name, address in addresses.items()}
    form |= {"name": "Campus LMS", "issuer": url, "client_id": client_id, "origins": url}
    return platforms.register(db, form | {"deployments": "1"})


class Linked:
    def __init__(self, db, course, platform, memberships_url=None, title="Statistics 201"):
        self.db, self.course, self.platform = db, course, platform
        self.context_id = self._add(
            tables.lti_context,
            platform_id=platform.id,
            deployment="1",
            lms_id=title,
            title=title,
            course_id=course.id,
            memberships_url=memberships_url,
        )

    def assign(self, set_id, line_item_url):
        place = {"context_id": self.context_id, "lms_id": f"link {set_id}", "set_id": set_id}
        return self._add(tables.lti_link, **place, title="Homework", line_item_url=line_item_url)

    def know(self, account_id, sub):
        member = {"context_id": self.context_id, "sub": sub, "account_id": account_id}
        with self.db.write() as connection:
            connection.execute(insert(tables.lti_member), member)
            score_changes.note_course(connection, self.course.id)

    def members(self):
        query = select(*tables.lti_member.c["sub", "account_id"])
        with self.db.read() as connection:
            return dict(connection.execute(query.filter_by(context_id=self.context_id)).all())

    def _add(self, table, **values):
        with self.db.write() as connection:
            return connection.scalar(insert(table).returning(table.c.id), values)
