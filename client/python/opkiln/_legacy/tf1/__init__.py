"""What stands for the parts of TensorFlow 1 that no package has kept."""
