"""Benchmarks: generators and metrics."""
