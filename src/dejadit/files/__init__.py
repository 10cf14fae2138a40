"""Whole files through a translator: runs, review, checks and word counts."""
