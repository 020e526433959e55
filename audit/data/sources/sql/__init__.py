"""The rows of a SQL query. SQLAlchemy is imported only when a config has one."""
