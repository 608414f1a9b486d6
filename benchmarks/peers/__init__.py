"""Other tools doing the job of `corpusdb ingest`, each as a program: DATABASE DIRECTORY."""
