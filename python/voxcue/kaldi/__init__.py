"""Kaldi's programs and file formats."""
