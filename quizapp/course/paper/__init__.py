"""Exams on paper: numbered batches, and the answers that staff type in."""
