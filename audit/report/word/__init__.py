"""A page of HTML as a Word document. `writing.py` is the place to start."""
