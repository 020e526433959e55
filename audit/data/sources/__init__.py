"""One module for each format. Each gives a Table of cells, not yet interpreted."""
