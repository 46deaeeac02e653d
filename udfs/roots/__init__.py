"""ROOTS: its cleaning, its indicators and its language models."""
