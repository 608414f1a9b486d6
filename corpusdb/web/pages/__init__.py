"""One blueprint per page or pair of pages, with its routes and background tasks."""
