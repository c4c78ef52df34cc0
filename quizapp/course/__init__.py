"""Accounts, courses, problem sets, students' work and grades: the rules and their storage."""
