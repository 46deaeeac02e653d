"""Measurements over Arrow arrays, which DuckDB calls. Thresholds belong to the models."""
