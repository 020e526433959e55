"""The Matplotlib style, and the few kinds of chart that sections share."""
