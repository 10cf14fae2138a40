"""Which published models there are, and fetching them."""
