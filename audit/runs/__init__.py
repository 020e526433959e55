"""What the commands do: one audit, a portfolio, a replay, every row's explanations, a first config, the demos."""
