"""Where documents come from: directories, archives and DataFrames."""
