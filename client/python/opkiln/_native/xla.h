// The XLA bridge runs an op's own kernel from a program that XLA has compiled. xla_compile.cc turns
// the op into a custom call, xla_handler.cc receives that call, xla_bridge.cc runs the kernel, and
// xla_device.cc is what the kernel sees as its device. _xla.py builds them and calls them through
// ctypes.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/op_kernel.h"

#define OPKILN_CALL_TARGET "opkiln_kernel"

namespace opkiln {

namespace tf = tensorflow;
template <class T>
using Few = absl::InlinedVector<T, 4>;

struct Argument {
  tf::DataType type;
  tf::TensorShape shape;
  bool on_host;                        // the kernel wants it there, and XLA has it on the GPU
  std::optional<tf::Tensor> constant;  // such an input, where it is known; it is then no operand
};

// One op in one compiled program. The call's operands are the inputs, and its results the outputs.
// A stateful op has one more of each, which only orders the calls.
struct Site {
  tf::NodeDef node;
  bool gpu_kernel;  // if not, the CPU kernel runs, whichever device XLA compiles for
  std::vector<Argument> inputs, outputs;

  std::mutex mutex;            // guards the rest
  bool keeps_tensors = false;  // its kernel was seen to hold on to one of XLA's buffers
  std::map<tf::Device *, std::unique_ptr<tf::OpKernel>> kernels;
};

// Keeps a site for as long as the process lives, and returns its number.
int64_t add_site(std::unique_ptr<Site> site);
// Runs a site's kernel on these buffers of XLA's. `stream` is CUDA's, or null on the CPU.
absl::Status call_site(int64_t number, void *stream, const Few<void *> &operands,
                       const Few<void *> &results);

// One of TensorFlow's devices, which gives a kernel XLA's buffers for its outputs.
class LendingDevice : public tf::Device {
 public:
  // The device that works on a CUDA stream, or the CPU for null. Null where there is none.
  static LendingDevice *find(void *stream);
  // The attributes with which output `index` is allocated from the current loan.
  static tf::AllocatorAttributes attributes_of_output(int index);

  explicit LendingDevice(tf::Device *real);

  tf::Device *real() const { return real_; }
  // Null for the CPU.
  tf::DeviceContext *context() const;

  tf::Allocator *GetAllocator(tf::AllocatorAttributes attributes) override;
  tf::ResourceMgr *resource_manager() override { return real_->resource_manager(); }
  tf::PerOpGpuDevice *MakeGpuDevice() override { return real_->MakeGpuDevice(); }
  absl::Status ReinitializeGpuDevice(tf::OpKernelContext *op, tf::PerOpGpuDevice *device,
                                     tf::DeviceContext *context,
                                     tf::Allocator *allocator) override {
    return real_->ReinitializeGpuDevice(op, device, context, allocator);
  }
  absl::Status MakeTensorFromProto(const tf::TensorProto &proto,
                                   const tf::AllocatorAttributes attributes,
                                   tf::Tensor *tensor) override {
    return real_->MakeTensorFromProto(proto, attributes, tensor);
  }
  tf::DeviceBase *UnderlyingDevice() override { return real_->UnderlyingDevice(); }
  const tf::DeviceBase *UnderlyingDevice() const override { return real_->UnderlyingDevice(); }
  absl::Status Sync() override { return real_->Sync(); }

 private:
  tf::Device *real_;
  CpuWorkerThreads workers_;
  std::vector<tf::Allocator *> lenders_;  // by output
};

// For its lifetime, this thread's kernel may allocate these buffers for its outputs, each once.
struct Loan {
  enum State { kOffered, kTaken, kReturned };
  struct Buffer {
    void *data;  // null where it may not be taken
    size_t size;
    State state;
  };

  Loan();
  ~Loan();

  Few<Buffer> buffers;  // by output
  Loan *outer;
};

}  // namespace opkiln
