// The ops of tf.contrib.memory_stats, under their names in TensorFlow 1's graphs. They are for the
// GPU only, since the CPU's allocator does not count.
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace {

using namespace tensorflow;

long long in_use(const AllocatorStats &stats) { return stats.bytes_in_use; }
long long peak(const AllocatorStats &stats) { return stats.peak_bytes_in_use; }
long long limit(const AllocatorStats &stats) { return stats.bytes_limit.value_or(-1); }

template <long long (*read)(const AllocatorStats &)>
class Statistic : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext *context) override {
    const auto stats = context->device()->GetAllocator({})->GetStats();
    Tensor *output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &output));
    output->scalar<int64_t>()() = read(stats.value_or(AllocatorStats()));
  }
};

#define STATISTIC(name, read)                                                                      \
  REGISTER_OP(name).Output("out: int64").SetIsStateful().SetShapeFn(shape_inference::ScalarShape); \
  REGISTER_KERNEL_BUILDER(Name(name).Device(DEVICE_GPU).HostMemory("out"), Statistic<read>)

STATISTIC("BytesInUse", in_use);
STATISTIC("BytesLimit", limit);
STATISTIC("MaxBytesInUse", peak);

}  // namespace
