"""Lorax, Shapley values, permutation and what-if predictions, for any Model."""
