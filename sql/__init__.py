"""DuckDB macros that recipes and users share."""
