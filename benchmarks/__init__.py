"""The benchmarks, their peers, and the generator of synthetic dumps."""
