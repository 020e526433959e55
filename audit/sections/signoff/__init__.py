"""Room for the reviewers' signatures."""
