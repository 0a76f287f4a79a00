"""Settings, rules in force, suppression and baselines."""
