"""Measurements, each beside a peer or the floor in the same run. docs/benchmarks.md has the method."""
