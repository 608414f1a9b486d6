"""Writing tables as text and as files."""
