"""Enrolled speakers: the store that keeps them, and telling which of them is talking."""
