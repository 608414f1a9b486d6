"""Change of meaning."""
