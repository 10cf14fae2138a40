"""TM prompting: a match goes before the input, and its target is forced before the output."""
