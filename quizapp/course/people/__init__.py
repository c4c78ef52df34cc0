"""Accounts, signing in, courses, and who belongs to each."""
