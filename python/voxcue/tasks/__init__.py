"""Verification and classification, as both the recipe and a model pack run them."""
