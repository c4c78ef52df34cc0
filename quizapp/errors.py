"""The base of every error whose message is meant for the person who caused it."""


class QuizappError(Exception):
    """Says what is wrong and how to mend it, in a line or two. Shown without a traceback."""
