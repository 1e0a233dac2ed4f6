"""Speed beside a peer, each ratio from one run. Start one with `python -m benchmarks.NAME`."""
