"""Models that run on `transformers`, which is imported only once one is used."""
