"""report.html, and the table that ends a run, from whatever a work folder holds."""
