"""The YAML config: its schema, defaults and messages. Imports no scientific library."""
