"""Who is asking. The student Ada owns the work, and is in section A."""

OWNER, TEACHER, ADMINISTRATOR = {"owner"}, {"teacher"}, {"administrator"}
STUDENTS = OWNER | {"classmate"}
ADAS_ADJUSTERS = TEACHER | {"assistant"}  # for routes that name Ada or her work
ADAS_MARKERS = ADAS_ADJUSTERS | {"marker"}
ADJUSTERS = ADAS_ADJUSTERS | {"assistant of section B"}
MARKERS = ADJUSTERS | ADAS_MARKERS
MEMBERS = STUDENTS | MARKERS
STAFF = TEACHER | ADMINISTRATOR | {"other teacher"}
SIGNED_IN = MEMBERS | STAFF | {"outsider", "removed"}
ANYONE = SIGNED_IN | {"anonymous"}
