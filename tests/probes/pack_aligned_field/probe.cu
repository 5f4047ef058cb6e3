// An aligned field under #pragma pack, which nvcc lays out in two ways.
#pragma pack(4)
struct S { char first; char second __attribute__((aligned(16))); };
#pragma pack()
__global__ void k(double* o, int host) { o[0] = sizeof(S); o[1] = host; }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out, sizeof(S)); }
