"""The two ways in which a request is turned down."""

from quizapp.errors import QuizappError


class NotFound(QuizappError):
    """It does not exist, or is not this person's to see. They are not told which."""

    def __init__(self, message: str = "There is nothing here, or it is not yours to see.") -> None:
        super().__init__(message)


class Refused(QuizappError):
    """It breaks a rule. `field` names the part of the input to mend, if there is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
