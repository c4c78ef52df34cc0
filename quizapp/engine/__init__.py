"""Problems as data: read a file, draw a variant, mark answers, work out the solution."""
