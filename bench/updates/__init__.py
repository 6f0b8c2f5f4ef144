"""The part on tables with keys: upserts, scans after them, single rows and pruning."""
