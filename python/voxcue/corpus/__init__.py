"""What users bring: audio, data directories, tables, trial lists and score files."""
