"""Taking a segment's markup apart for translation, and putting it back."""
