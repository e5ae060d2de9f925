"""What is kept between calls: the cache and the library."""
