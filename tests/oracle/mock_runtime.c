// A CUDA runtime that runs no kernel, and writes down what the host asks of it. trace.py reads
// that.
//
// In the working folder it writes `trace`, a line for each call, and `image0`, `image1` and so on.
// If the folder has `sizes`, each line of that gives one kernel's number of parameters and their
// sizes, in the order of registration, and launches then show their arguments.
//
// Device memory is at a fixed address, so two builds that do the same get the same pointers.
// MOCK_FILL is a byte with which the unused stack is filled after a call: bytes that change with it
// were never initialised.
#define _GNU_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEVICE_START ((char *)0x200000000000)
#define DEVICE_SIZE ((size_t)1 << 32)
#define MAX_ENTRIES 65536
#define MAX_NESTED_LAUNCHES 64

enum { SUCCESS = 0, NO_MEMORY = 2, INVALID_SYMBOL = 13, INVALID_FUNCTION = 98 };  // cudaError_t

typedef struct {
  unsigned x, y, z;
} Dim3;

typedef struct {  // cudaLaunchConfig_t
  Dim3 grid, block;
  size_t shared_bytes;
  void *stream;
  void *attributes;
  unsigned attribute_count;
} Configuration;

typedef struct {
  const void *address;  // of a kernel's stub, the host's twin of a variable, or mapped memory
  size_t size;          // how many parameters a kernel has, and else how many bytes
  size_t *parameters;   // a kernel's: the size of each
  char *memory;         // a variable's, on the device; NULL until it is used
} Entry;

typedef struct {
  Entry entries[MAX_ENTRIES];
  int count;
} Table;

static Table kernels, variables;
static Table mapped;  // memory that the host writes and kernels read with no copy between
static Configuration configurations[MAX_NESTED_LAUNCHES];
static int configured, last_error;
static size_t allocated;
static intptr_t images, handles;
static FILE *trace, *sizes;

__attribute__((constructor)) static void start(void) {
  trace = fopen("trace", "w");
  sizes = fopen("sizes", "r");
  void *memory = mmap(DEVICE_START, DEVICE_SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!trace || memory != DEVICE_START) abort();
  setlinebuf(trace);
}

// Ends a call.
__attribute__((noinline)) static int finish(int error) {
  const char *fill = getenv("MOCK_FILL");
  char unused[1 << 15];
  memset(unused, fill ? *fill : 0, sizeof unused);
  __asm__ volatile("" : : "r"(unused) : "memory");
  if (error) last_error = error;
  return error;
}

static bool is_on_device(const void *pointer) {
  return (uintptr_t)pointer - (uintptr_t)DEVICE_START < DEVICE_SIZE;
}

static bool is_host_address(uintptr_t word) {
  uintptr_t page = word & -(uintptr_t)getpagesize();
  return word >> 32 && !is_on_device((void *)word) && msync((void *)page, 1, MS_ASYNC) == 0;
}

// What may be an address on the host, which would differ between builds, has a `?` before each
// byte.
static void show_bytes(const unsigned char *bytes, size_t size) {
  fputs(" =", trace);
  bool is_address = false;
  for (size_t at = 0; at < size; at++) {
    uintptr_t word = 0;
    if (at % sizeof word == 0) {
      if (at + sizeof word <= size) memcpy(&word, bytes + at, sizeof word);
      is_address = is_host_address(word);
    }
    fprintf(trace, "%s%02x", is_address ? "?" : "", bytes[at]);
  }
}

static Entry *table_add(Table *table, const void *address) {
  if (table->count == MAX_ENTRIES) abort();
  Entry *entry = &table->entries[table->count++];
  entry->address = address;
  return entry;
}

// -1 if the address was not registered.
static int table_find(const Table *table, const void *address) {
  for (int i = 0; i < table->count; i++)
    if (table->entries[i].address == address) return i;
  return -1;
}

// Registration. A module's handle is its image's number, plus one.

void *__cudaRegisterFatBinary(const char **wrapper) {
  const char *image = wrapper[1];
  uint16_t header_size;
  uint64_t size;
  memcpy(&header_size, image + 6, sizeof header_size);
  memcpy(&size, image + 8, sizeof size);
  char name[32];
  snprintf(name, sizeof name, "image%d", (int)images);
  FILE *file = fopen(name, "w");
  if (!file) abort();
  fwrite(image, 1, header_size + size, file);
  fclose(file);
  images++;
  return (void *)images;
}

static size_t next_size(void) {
  char word[32];
  return sizes && fscanf(sizes, "%31s", word) == 1 ? strtoul(word, NULL, 10) : 0;
}

void __cudaRegisterFunction(intptr_t module, const void *stub, char *device, const char *name) {
  Entry *kernel = table_add(&kernels, stub);
  kernel->size = next_size();
  kernel->parameters = calloc(kernel->size + 1, sizeof(size_t));
  for (size_t i = 0; i < kernel->size; i++) kernel->parameters[i] = next_size();
  fprintf(trace, "kernel %d %s\n", (int)module - 1, name);
}

void __cudaRegisterVar(intptr_t module, const void *twin, char *device, const char *name,
                       int external, size_t size) {
  table_add(&variables, twin)->size = size;
  fprintf(trace, "variable %d %s %zu\n", (int)module - 1, name, size);
}

// Memory

static char *allocate(size_t size) {
  if (size > DEVICE_SIZE - allocated) return NULL;
  char *memory = DEVICE_START + allocated;
  allocated += (size + 255) / 256 * 256;
  return memory;
}

int cudaMalloc(void **pointer, size_t size) {
  fprintf(trace, "allocate %zu\n", size);
  *pointer = allocate(size);
  return finish(*pointer ? SUCCESS : NO_MEMORY);
}

int cudaMallocManaged(void **pointer, size_t size) {
  int error = cudaMalloc(pointer, size);
  if (!error) table_add(&mapped, *pointer)->size = size;
  return error;
}

int cudaMallocHost(void **pointer, size_t size) {
  *pointer = calloc(1, size);
  return finish(*pointer ? SUCCESS : NO_MEMORY);
}

void __cudaRegisterManagedVar(intptr_t module, void **pointer, char *device, const char *name,
                              int external, size_t size) {
  *pointer = allocate(size);
  table_add(&mapped, *pointer)->size = size;
  __cudaRegisterVar(module, *pointer, device, name, external, size);
}

int cudaMemset(void *to, int value, size_t size) {
  fprintf(trace, "set %p %d %zu\n", is_on_device(to) ? to : NULL, value, size);
  memset(to, value, size);
  return finish(SUCCESS);
}

int cudaMemcpy(void *to, const void *from, size_t size) {
  fprintf(trace, "copy %p %p %zu", is_on_device(to) ? to : NULL, is_on_device(from) ? from : NULL,
          size);
  if (!is_on_device(from)) show_bytes(from, size);
  fputc('\n', trace);
  memmove(to, from, size);
  return finish(SUCCESS);
}

// NULL if the variable was not registered.
static Entry *use_variable(const void *twin) {
  int number = table_find(&variables, twin);
  fprintf(trace, "symbol %d\n", number);
  if (number < 0) return NULL;
  Entry *variable = &variables.entries[number];
  if (!variable->memory) variable->memory = allocate(variable->size);
  return variable;
}

int cudaMemcpyToSymbol(const void *twin, const void *from, size_t size, size_t offset) {
  Entry *variable = use_variable(twin);
  return variable ? cudaMemcpy(variable->memory + offset, from, size) : finish(INVALID_SYMBOL);
}

int cudaMemcpyFromSymbol(void *to, const void *twin, size_t size, size_t offset) {
  Entry *variable = use_variable(twin);
  return variable ? cudaMemcpy(to, variable->memory + offset, size) : finish(INVALID_SYMBOL);
}

int cudaGetSymbolAddress(void **address, const void *twin) {
  Entry *variable = use_variable(twin);
  if (variable) *address = variable->memory;
  return finish(variable ? SUCCESS : INVALID_SYMBOL);
}

int cudaGetSymbolSize(size_t *size, const void *twin) {
  Entry *variable = use_variable(twin);
  if (variable) *size = variable->size;
  return finish(variable ? SUCCESS : INVALID_SYMBOL);
}

// Kernels

static int launch(const char *how, const void *stub, const Configuration *with, void **arguments) {
  for (int i = 0; i < mapped.count; i++) {
    fprintf(trace, "managed %zu", mapped.entries[i].size);
    show_bytes(mapped.entries[i].address, mapped.entries[i].size);
    fputc('\n', trace);
  }
  int number = table_find(&kernels, stub);
  fprintf(trace, "launch %d %s grid:%u,%u,%u block:%u,%u,%u shared:%zu stream:%p attributes:%u",
          number, how, with->grid.x, with->grid.y, with->grid.z, with->block.x, with->block.y,
          with->block.z, with->shared_bytes, with->stream, with->attribute_count);
  for (size_t i = 0; number >= 0 && i < kernels.entries[number].size; i++)
    show_bytes(arguments[i], kernels.entries[number].parameters[i]);
  fputc('\n', trace);
  return finish(number < 0 ? INVALID_FUNCTION : SUCCESS);
}

int cudaLaunchKernel(const void *stub, Dim3 grid, Dim3 block, void **arguments, size_t shared,
                     void *stream) {
  Configuration with = {.grid = grid, .block = block, .shared_bytes = shared, .stream = stream};
  return launch("plain", stub, &with, arguments);
}

int cudaLaunchCooperativeKernel(const void *stub, Dim3 grid, Dim3 block, void **arguments,
                                size_t shared, void *stream) {
  Configuration with = {.grid = grid, .block = block, .shared_bytes = shared, .stream = stream};
  return launch("cooperative", stub, &with, arguments);
}

int cudaLaunchKernelExC(const Configuration *with, const void *stub, void **arguments) {
  return launch("plain", stub, with, arguments);
}

unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, void *stream) {
  if (configured == MAX_NESTED_LAUNCHES) abort();
  configurations[configured++] =
      (Configuration){.grid = grid, .block = block, .shared_bytes = shared, .stream = stream};
  return SUCCESS;
}

int __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared, void **stream) {
  if (!configured) abort();
  const Configuration *with = &configurations[--configured];
  *grid = with->grid;
  *block = with->block;
  *shared = with->shared_bytes;
  *stream = with->stream;
  return SUCCESS;
}

int __cudaGetKernel(const void **handle, const void *stub) {
  *handle = stub;
  return SUCCESS;
}

static int ask_about_kernel(const void *stub, const char *what, int first, size_t second) {
  int number = table_find(&kernels, stub);
  fprintf(trace, "function %d %s %d %zu\n", number, what, first, second);
  return finish(number < 0 ? INVALID_FUNCTION : SUCCESS);
}

int cudaFuncSetAttribute(const void *stub, int attribute, int value) {
  return ask_about_kernel(stub, "attribute", attribute, value);
}

int cudaFuncSetCacheConfig(const void *stub, int value) {
  return ask_about_kernel(stub, "cache", value, 0);
}

int cudaFuncGetAttributes(void *attributes, const void *stub) {
  struct {  // how cudaFuncAttributes begins
    size_t shared_bytes, constant_bytes, local_bytes;
    int max_threads, registers, ptx_version, binary_version, cache_mode, max_dynamic_bytes;
  } answer = {.max_threads = 1024, .registers = 32, .ptx_version = 90, .binary_version = 90};
  memcpy(attributes, &answer, sizeof answer);
  return ask_about_kernel(stub, "attributes", 0, 0);
}

int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub, int threads,
                                                  size_t shared) {
  *blocks = 2;
  return ask_about_kernel(stub, "occupancy", threads, shared);
}

// The rest

int cudaGetLastError(void) {
  int error = last_error;
  last_error = SUCCESS;
  return error;
}

int cudaPeekAtLastError(void) { return last_error; }

const char *cudaGetErrorString(int error) {
  switch (error) {
    case SUCCESS: return "no error";
    case INVALID_SYMBOL: return "the variable is not registered";
    case INVALID_FUNCTION: return "the kernel is not registered";
    default: return "another error";
  }
}

int cudaGetDevice(int *device) {
  *device = 0;
  return SUCCESS;
}

int cudaGetDeviceCount(int *count) {
  *count = 1;
  return SUCCESS;
}

int cudaDeviceGetAttribute(int *value, int attribute) {
  static const int answers[] = {
      [1] = 1024,      // threads in a block
      [5] = 1 << 30,   // blocks along x
      [8] = 48 << 10,  // shared bytes in a block
      [10] = 32,       // threads in a warp
      [16] = 132,      // multiprocessors
      [39] = 2048,     // threads in a multiprocessor
      [75] = 9,        // the architecture's major number
  };
  *value = (size_t)attribute < sizeof answers / sizeof *answers ? answers[attribute] : 0;
  return SUCCESS;
}

int cudaGetDeviceProperties_v2(void *properties) {
  struct {  // CUDA 12's cudaDeviceProp
    char identity[288];
    size_t memory_bytes, shared_bytes;
    int registers, warp_size;
    size_t pitch;
    int max_threads, max_block[3], max_grid[3], clock_rate;
    size_t constant_bytes;
    int major, minor;
    size_t texture_alignments[2];
    int overlap, multiprocessors;
    char rest[640];
  } answer = {.memory_bytes = DEVICE_SIZE,
              .shared_bytes = 48 << 10,
              .warp_size = 32,
              .max_threads = 1024,
              .max_block = {1024, 1024, 64},
              .max_grid = {1 << 30, 65535, 65535},
              .major = 9,
              .multiprocessors = 132};
  memcpy(properties, &answer, sizeof answer);
  return SUCCESS;
}

// Makes a stream, an event or a texture.
int cudaStreamCreate(intptr_t *handle) {
  handles++;
  *handle = 0x100 + handles;
  return finish(SUCCESS);
}

typedef struct {  // cudaChannelFormatDesc
  int x, y, z, w, kind;
} Channel;

Channel cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
  fprintf(trace, "channel %d %d %d %d %d\n", x, y, z, w, kind);
  return (Channel){.x = x, .y = y, .z = z, .w = w, .kind = kind};
}

int cudaDeviceSynchronize(void) { return SUCCESS; }

// These differ only in later arguments, which do not matter here.
#define SAME_AS(model, name) __typeof__(model)(name) __attribute__((alias(#model)))
SAME_AS(cudaMalloc, cudaMallocAsync);
SAME_AS(cudaMallocHost, cudaHostAlloc);
SAME_AS(cudaMemset, cudaMemsetAsync);
SAME_AS(cudaMemcpy, cudaMemcpyAsync);
SAME_AS(cudaMemcpyToSymbol, cudaMemcpyToSymbolAsync);
SAME_AS(cudaMemcpyFromSymbol, cudaMemcpyFromSymbolAsync);
SAME_AS(cudaLaunchKernel, __cudaLaunchKernel);
SAME_AS(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);
SAME_AS(cudaGetErrorString, cudaGetErrorName);
SAME_AS(cudaStreamCreate, cudaStreamCreateWithFlags);
SAME_AS(cudaStreamCreate, cudaEventCreate);
SAME_AS(cudaStreamCreate, cudaEventCreateWithFlags);
SAME_AS(cudaStreamCreate, cudaCreateTextureObject);

// These have nothing to do.
SAME_AS(cudaDeviceSynchronize, __cudaRegisterFatBinaryEnd);
SAME_AS(cudaDeviceSynchronize, __cudaUnregisterFatBinary);
SAME_AS(cudaDeviceSynchronize, __cudaInitModule);
SAME_AS(cudaDeviceSynchronize, cudaSetDevice);
SAME_AS(cudaDeviceSynchronize, cudaFree);
SAME_AS(cudaDeviceSynchronize, cudaFreeAsync);
SAME_AS(cudaDeviceSynchronize, cudaFreeHost);
SAME_AS(cudaDeviceSynchronize, cudaStreamSynchronize);
SAME_AS(cudaDeviceSynchronize, cudaStreamWaitEvent);
SAME_AS(cudaDeviceSynchronize, cudaStreamDestroy);
SAME_AS(cudaDeviceSynchronize, cudaEventRecord);
SAME_AS(cudaDeviceSynchronize, cudaEventSynchronize);
SAME_AS(cudaDeviceSynchronize, cudaEventDestroy);
SAME_AS(cudaDeviceSynchronize, cudaDestroyTextureObject);
