"""Speed, as ratios to a yardstick timed in the same run. `make bench` runs it all."""
