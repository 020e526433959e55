"""Models that hold other models: their members, and the map from those to the prediction.

A `Response` writes the model's prediction as a function of its members' scores. `sklearn_wrappers.py` reads one
from scikit-learn's wrappers, and `own_class.py` finds one by trial. `joining.py` makes it a route and a map.
"""
