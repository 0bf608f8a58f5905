"""What turns representations into scores."""
