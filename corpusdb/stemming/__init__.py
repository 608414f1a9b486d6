"""Stemming a corpus: its configuration, restemming, overrides and evaluation."""
