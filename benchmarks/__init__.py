"""Times each feature beside the fastest peer, in one run, and checks that the answers agree."""
