"""What stands for the parts of NumPy and SciPy that were removed."""
