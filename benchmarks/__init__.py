"""Speed against peers and targets, as ratios taken side by side. Run `python -m benchmarks`."""
