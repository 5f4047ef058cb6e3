// The project's own header, in a folder that has the name of one of TensorFlow's.
const int kFromTsl = 61;
