"""Reading a site into the library."""
