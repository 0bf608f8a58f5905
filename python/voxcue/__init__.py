"""Who is talking, whether they are native, how proficient, and in what language."""

__version__ = "0.1.0"
