"""Models that hold other models: their members, and the map from those to the prediction."""
