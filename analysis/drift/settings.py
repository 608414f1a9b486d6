"""Document thresholds of `drift`, in a module that its declaration can import without NumPy."""

MIN_DOCUMENTS_PER_SIDE = 3  # before and after a change point
MIN_DOCUMENTS = 2 * MIN_DOCUMENTS_PER_SIDE
