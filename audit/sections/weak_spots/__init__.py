"""Where the model is wrong, confirmed on rows that the search didn't see."""
