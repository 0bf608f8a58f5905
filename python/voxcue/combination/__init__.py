"""What turns several systems' scores into one calibrated score."""
