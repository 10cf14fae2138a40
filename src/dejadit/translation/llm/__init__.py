"""Translating with a language model behind an OpenAI-compatible server."""
