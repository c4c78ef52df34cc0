"""A whole site in one file, which either kind of database can write and read."""
