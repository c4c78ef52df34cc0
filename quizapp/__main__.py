"""`python -m quizapp`, for when the `quizapp` command is not on the PATH."""

from quizapp.cli import main

if __name__ == "__main__":
    main()
