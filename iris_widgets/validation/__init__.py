"""Whether a prediction can be trusted: held-out tests, baselines, sweeps and audits."""
