"""Adding, replacing and removing documents."""
