"""One guard for each kind of fault. `checker.py` lists them."""
