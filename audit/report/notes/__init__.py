"""The reviewer's own words: read from their file, given their places in the report, and kept as text."""
