"""Auto-graded exercises and quizzes for statistical inference."""
