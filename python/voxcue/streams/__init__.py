"""Extractors of what unfolds in time: cepstra, pitch, words, alignments."""
