"""Giving a model its columns as it had them in training: their spelling, types and precision.

A file may not show whether 007 is a number or a code, or whether NA is a level or a blank. `choices.py` is the
way in. It lists such columns (`doubts.py`), and `settling.py` tries each one's other readings (`rivals.py`) on the
model (`trials.py`). `refusals.py`, `unseen.py` and `misread_levels.py` then look for values that still don't fit.
"""
