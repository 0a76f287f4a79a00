"""One session: discovery, reading, the cache and workers."""
