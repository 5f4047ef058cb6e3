// Packed and aligned attributes in several spellings, on templates.
template <class T> struct [[gnu::packed]] P1 { char c; T v; }; template <class T> struct P2 { char c; T v __attribute__((packed)); };
template <class T> struct P3 { char c; T v; } __attribute__((packed, aligned(2))); template <class T> struct [[gnu::aligned(32)]] P4 { T v; };
template <class T> struct P5 { T v; } __attribute__((aligned));
__global__ void k(double* o) { o[0] = sizeof(P1<int>); o[1] = sizeof(P2<int>); o[2] = sizeof(P3<int>); o[3] = sizeof(P4<int>); o[4] = alignof(P5<int>); }
void probe(double* out, cudaStream_t s) { k<<<1, 1, 0, s>>>(out); }
