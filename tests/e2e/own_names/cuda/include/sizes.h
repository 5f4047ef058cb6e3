// The project's own header, under a name that old ops used for CUDA's.
const int kFromCuda = 67;
