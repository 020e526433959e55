"""The flat ensemble and its compiled kernels. Knows arrays, not libraries."""
