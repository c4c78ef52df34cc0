"""Guided practice: what a student has mastered, and what they should do next."""
