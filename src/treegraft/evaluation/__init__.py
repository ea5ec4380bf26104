"""Scores, their breakdowns, and tests of significance."""
