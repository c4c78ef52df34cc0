"""The problems that a course may set, and their stored texts."""
