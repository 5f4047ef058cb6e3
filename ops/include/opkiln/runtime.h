// What the objects of a library share with runtime.cc, which is linked into each library that uses
// CUDA. All of it is hidden, so every library has its own.
#pragma once

#define OPKILN_HIDDEN __attribute__((visibility("hidden")))

namespace opkiln {

// The op that this thread is computing.
struct Context {
  void *op;            // its OpKernelContext
  const void *device;  // its Eigen::GpuDevice
  void *stream;        // that device's stream
  // Makes a failed launch the op's error. `empty` says that the grid had no threads.
  void (*fail)(Context *, const char *reason, bool empty);
  Context *outer;
};

// Weak, since a library without CUDA has no runtime.
OPKILN_HIDDEN __attribute__((weak)) void enter(Context *context);
OPKILN_HIDDEN __attribute__((weak)) void leave(Context *context);

// One file's device code. The link step writes these, in assembly.
struct Name {
  const char *tag, *lowered;
};
struct Unit {
  const void *fat_binary;
  const Name *names;  // ends with a null tag
};

// Called during static initialisation. `size` is 0 for a kernel.
OPKILN_HIDDEN int enrol(const Unit *unit, const char *tag, const void *address, unsigned long size);

}  // namespace opkiln
