"""Sets a recomputed run beside the recorded one."""
