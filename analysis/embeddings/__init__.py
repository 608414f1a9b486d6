"""Word vectors per period."""
