"""Figures of result tables: pure functions from DataFrames to a matplotlib Figure."""
