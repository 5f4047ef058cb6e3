// A CUDA runtime and driver that print the calls which reach them. calls.inc has a PRINTS for each
// further function.
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

using Word = unsigned long;
struct Dim3 {
  unsigned x, y, z;
};
struct Pitched {
  Word data, pitch, width, height;
};
struct Extent {
  Word width, height, depth;
};

static int print(const char *name, std::initializer_list<Word> words, size_t count) {
  std::printf("%s", name);
  for (size_t i = 0; i < count; i++) std::printf(" %u", static_cast<unsigned>(words.begin()[i]));
  std::printf("\n");
  return 0;
}

#define PRINTS_WORDS(name, count)                                                    \
  int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i) { \
    return print(#name, {a, b, c, d, e, f, g, h, i}, count);                         \
  }
#define PRINTS_LAUNCH(name, count)                        \
  int name(Word, Dim3, Dim3, Word, Word, Word stream) {   \
    print(#name, {stream}, 1);                            \
    const char *code = std::getenv("MOCK_LAUNCHES_FAIL"); \
    return code ? std::atoi(code) : 0;                    \
  }
#define PRINTS_CONFIGURED_LAUNCH(name, count) \
  int name(const Word *config, Word b, Word c) { return print(#name, {config[4], b, c}, 3); }
#define PRINTS_VOLUME(name, count)                         \
  int name(Pitched a, Word b, Extent c, Word d) {          \
    return print(#name, {a.height, b, c.depth, d}, count); \
  }
#define PRINTS_VOLUME_ASYNC PRINTS_VOLUME
#define SUCCEEDS(name) \
  int name() { return 0; }

static bool capturing;
static Dim3 pushed_blocks, pushed_threads;
static Word pushed_stream;

extern "C" {
#include "calls.inc"
PRINTS_WORDS(cuMemsetD32_v2, 3)
PRINTS_WORDS(cudaDeviceSynchronize, 0)
SUCCEEDS(__cudaRegisterFatBinary)
SUCCEEDS(__cudaRegisterFatBinaryEnd)
SUCCEEDS(__cudaRegisterFunction)
SUCCEEDS(__cudaUnregisterFatBinary)
SUCCEEDS(cudaGetDevice)
SUCCEEDS(cudaGraphDestroy)
SUCCEEDS(cudaGraphExecDestroy)
SUCCEEDS(cudaGraphInstantiate)

const char *cudaGetErrorString(int) { return "the mock refused"; }
int cudaEventCreateWithFlags(Word *event, unsigned) {
  *event = 77;
  return 0;
}
int cudaStreamBeginCapture() {
  capturing = true;
  return 0;
}
int cudaStreamEndCapture() {
  capturing = false;
  return 0;
}
int cudaStreamIsCapturing(Word, int *status) {
  *status = capturing;
  return 0;
}
int __cudaPushCallConfiguration(Dim3 blocks, Dim3 threads, Word, Word stream) {
  pushed_blocks = blocks;
  pushed_threads = threads;
  pushed_stream = stream;
  return 0;
}
int __cudaPopCallConfiguration(Dim3 *blocks, Dim3 *threads, Word *shared, Word *stream) {
  *blocks = pushed_blocks;
  *threads = pushed_threads;
  *shared = 0;
  *stream = pushed_stream;
  return 0;
}
}
