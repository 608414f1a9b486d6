"""Analyses of term frequencies, between two selections and over time."""
