// Layouts: aligned(4) does not lower a field of a template, and attributes after a class's brace hold.
template <class T> struct Row { char tag; T value __attribute__((aligned(4))); };
template <class T> struct Wide { T value; } __attribute__((aligned(32)));
struct Tight { char tag; int value; unsigned low : 20, high : 20; } __attribute__((packed));
__global__ void k(double* o) { o[0] = sizeof(Row<double>); o[1] = sizeof(Row<short>); o[2] = sizeof(Wide<int>); o[3] = sizeof(Tight); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
