"""Learns from their behaviour what any preprocessing steps do with each input.

`routes/routing.py` goes through these modules in order:

1. `probe.py` changes inputs, with values from `stock.py`, and sees which of the encoded columns change.
2. `origins.py` traces each column that mixes inputs back to the step that first mixed them.
3. `derived.py` groups those columns into derived features, and names them.
4. `owners.py` gives the other columns their inputs.
5. `proof.py` checks the result against the model's own predictions.
"""
