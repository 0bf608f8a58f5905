"""Extractors that sum a recording up: statistics, vectors, counts."""
