"""A connection in; tables and release files out."""
