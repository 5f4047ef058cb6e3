// What a library shows of itself, so that a later build of its sources can take its place in a
// running process. guard.cc is one side, and the Python package's _native/reloader.cc the other.
#pragma once

#include <atomic>
#include <string>

#include "tensorflow/core/framework/op_kernel.h"

// A library that is loaded by a thread of this name lists its kernels, and does not register them.
// Nothing else can be told to a library before its static initialisers run.
#define OPKILN_RELOADING_THREAD "opkiln-reload"

namespace opkiln {

// One REGISTER_KERNEL_BUILDER.
struct Registration {
  tensorflow::KernelDef definition;
  std::string class_name;
  tensorflow::kernel_factory::OpKernelFactory *own;  // makes this library's kernel
  // Registers with TensorFlow a factory that makes the kernel of `newest`.
  void (*install)(Registration *);
  std::atomic<Registration *> newest;  // this one, until a later build replaces it
  Registration *first;                 // the one that was installed
  Registration *next;                  // in its library
};

// The kernel that computes in place of `old`. Null where the op has been given an error.
using Successor = tensorflow::OpKernel *(*)(tensorflow::OpKernel *old,
                                            tensorflow::OpKernelContext *op);

struct Library {
  Registration *registrations;
  std::atomic<Successor> successor;  // null until a later build replaces this one
};

}  // namespace opkiln

// The number changes with the structures above.
extern "C" __attribute__((visibility("default"))) opkiln::Library *opkiln_library_1();
