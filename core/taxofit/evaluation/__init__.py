"""Benchmarks and the report."""
