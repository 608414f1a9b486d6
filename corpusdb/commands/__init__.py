"""Command declarations, and everything that is derived from them."""
