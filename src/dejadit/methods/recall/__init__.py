"""Recall: decoding that leans on the model's own states for the memory's units."""
