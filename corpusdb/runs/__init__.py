"""Stored runs: fingerprints, staleness, storage and comparison."""
