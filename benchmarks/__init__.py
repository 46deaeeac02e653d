"""Benchmarks beside the peers. Run them with `make bench` on an otherwise idle Linux machine."""
