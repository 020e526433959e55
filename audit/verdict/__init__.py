"""From results to a verdict: gates, waivers and the regulatory index."""
