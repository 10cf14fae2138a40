"""Which source each translation in a file was made from, and who made it."""
