// Runs an op's GPU kernel as TensorFlow would, on a device that only claims to be a GPU.
#define EIGEN_USE_GPU
#include <cstdio>

#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

namespace {

struct Stream : Eigen::StreamInterface {
  const cudaStream_t &stream() const override { return handle; }
  const cudaDeviceProp &deviceProperties() const override { std::abort(); }
  void *allocate(size_t) const override { return nullptr; }
  void deallocate(void *) const override {}
  void *scratchpad() const override { return nullptr; }
  unsigned *semaphore() const override { return nullptr; }
  cudaStream_t handle = reinterpret_cast<cudaStream_t>(99);
};

struct EigenDevice : PerOpGpuDevice {
  const Eigen::GpuDevice &device() const override { return own; }
  Stream stream;
  Eigen::GpuDevice own{&stream};
};

struct PretendGpu : DeviceBase {
#if TF_MINOR_VERSION >= 9
  PretendGpu() : DeviceBase(Env::Default()) { set_tensorflow_accelerator_device_info(&info); }
  AcceleratorDeviceInfo info;
#else
  PretendGpu() : DeviceBase(Env::Default()) { set_tensorflow_gpu_device_info(&info); }
  GpuDeviceInfo info;
#endif
  Allocator *GetAllocator(AllocatorAttributes) override { return cpu_allocator(); }
  PerOpGpuDevice *MakeGpuDevice() override { return new EigenDevice; }
  const std::string &name() const override { return own_name; }
  std::string own_name = "/device:GPU:0";
};

using Inputs = absl::InlinedVector<TensorValue, 4>;
void assign(absl::Span<const TensorValue> &to, const Inputs &inputs) { to = inputs; }
void assign(const Inputs *&to, const Inputs &inputs) { to = &inputs; }

}  // namespace

// The op gets `count` floats. Prints "done" where an asynchronous one says so, and any error.
extern "C" void run_op(const char *name, int count) {
  PretendGpu device;
  NodeDef node;
  node.set_name("node");
  node.set_op(name);
  node.add_input("x");
  Status status;
  auto kernel = CreateOpKernel(DeviceType("GPU"), &device, cpu_allocator(), node, 0, &status);
  if (status.ok()) {
    Tensor x(DT_FLOAT, {count});
    const Inputs inputs = {TensorValue(&x)};
    AllocatorAttributes attributes;
    OpKernelContext::Params params;
    params.device = &device;
    params.op_kernel = kernel.get();
    params.output_attr_array = &attributes;
    assign(params.inputs, inputs);
    OpKernelContext context(&params);
    if (kernel->AsAsync())
      kernel->AsAsync()->ComputeAsync(&context, [] { std::puts("done"); });
    else
      kernel->Compute(&context);
    status = context.status();
  }
  if (!status.ok()) std::printf("error %s\n", status.ToString().c_str());
  std::fflush(stdout);
}
