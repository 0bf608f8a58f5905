"""What users bring beside sound: data directories, tables, trial lists and score files."""
