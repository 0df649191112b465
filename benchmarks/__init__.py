"""Speed, measured. `python -m benchmarks` rewrites docs/performance.md."""
