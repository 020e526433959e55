"""Sizes past which input is refused, well above real use."""

MAX_COLUMNS = 20_000
MAX_LINE = 4_000_000  # characters
MAX_UNPACKED_BYTES = 2 * 10**9  # of a workbook, or of a Parquet file inside an archive
MAX_SHEET_CELLS = 60_000_000
# An audit holds its rows in memory. `explain` doesn't, and these four don't apply to it.
MAX_FILE_BYTES = 20 * 10**9
MAX_ROWS = 50_000_000
MAX_CELLS = 1_000_000_000
MAX_CLASS_SCORES = 100_000_000  # rows times classes
