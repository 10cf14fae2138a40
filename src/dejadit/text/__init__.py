"""Segments with inline codes, words, sentences and language tags."""
