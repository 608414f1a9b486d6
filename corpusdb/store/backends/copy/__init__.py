"""The parts of `copy` that depend on the dialects of the source and the target."""
