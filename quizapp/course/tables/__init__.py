"""The tables, as the newest migration leaves them. Only a migration changes the schema."""

# ruff: noqa: F403
from quizapp.course.tables.base import Instant as Instant
from quizapp.course.tables.base import metadata as metadata
from quizapp.course.tables.flags import *
from quizapp.course.tables.grades import *
from quizapp.course.tables.insight import *
from quizapp.course.tables.lti import *
from quizapp.course.tables.lti_scores import *
from quizapp.course.tables.papers import *
from quizapp.course.tables.people import *
from quizapp.course.tables.problems import *
from quizapp.course.tables.sets import *
from quizapp.course.tables.sign_on import *
from quizapp.course.tables.site import *
from quizapp.course.tables.work import *
