"""The measurements of FineWeb and Fine PT-PT."""
