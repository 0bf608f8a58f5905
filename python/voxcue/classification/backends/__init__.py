"""What turns a representation into a score for each class."""
