"""The principal reasons for adverse decisions."""
