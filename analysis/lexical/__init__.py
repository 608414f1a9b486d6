"""Vocabulary richness and word lengths, raw and at equal size."""
