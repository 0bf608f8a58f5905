"""What runs the parts: settings, the pipeline, the work folder and its jobs."""
