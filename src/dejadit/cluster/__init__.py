"""Spreading a translation over a Ray cluster."""
