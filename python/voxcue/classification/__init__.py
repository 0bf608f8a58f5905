"""Telling a label from speech: back ends, protocols, training and detectors."""
