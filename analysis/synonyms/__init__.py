"""Counterparts across periods."""
