"""Dates and metadata sheets."""
