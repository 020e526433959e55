"""Every chart, as a function from results to panels."""

CHARTS: dict[str, object] = {}
