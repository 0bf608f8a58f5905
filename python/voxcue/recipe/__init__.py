"""The work folder: settings, job arrays, and what is already done."""
