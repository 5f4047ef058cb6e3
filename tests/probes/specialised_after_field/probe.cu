// A field's type names a template that is specialised only later. Nothing instantiates it before.
template <class T> struct Traits { static constexpr int width = 1; };
template <class Tag> struct Handle { int id; };
struct Config { Handle<Traits<float*>> h; };
namespace a::b { inline namespace v { namespace { struct Inner { Handle<Traits<int*>> h; }; } } }
namespace other { struct Config { char c; }; }
using namespace other;
template <class T> struct Traits<T*> { static constexpr int width = 8; };
__global__ void put(double* o, double v, a::b::Inner) { o[0] = v; o[1] = Traits<float*>::width; o[2] = Traits<int*>::width; }
void probe(double* o, cudaStream_t s) { put<<<1, 1, 0, s>>>(o, Traits<float*>::width, {}); }
