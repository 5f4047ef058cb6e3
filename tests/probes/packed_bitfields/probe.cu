// A packed wire header of bit-fields, read through a byte pointer.
template <class W> struct __attribute__((packed)) H { unsigned char a : 5, b : 6; W c : 20; unsigned char d : 7; };
template <class W> struct Z { char a; W : 0; char b; W : 3; };
__global__ void k(double* o, const void* p) { auto* h = (const H<unsigned>*)p; o[0] = h->b; o[1] = h->c; o[2] = h->d; o[3] = sizeof(*h); o[4] = sizeof(Z<int>); o[5] = alignof(Z<int>); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out, out + 32); }
