"""The numerics, on plain arrays: no files, settings or recordings."""
