"""Between text and a model's tokens, and how a model is told the languages."""
