// APIs of TensorFlow 1.15 to 2.10 that the newest lacks, with the values that they gave. The stream
// is the host platform's, so no GPU is needed.
#define EIGEN_USE_GPU
#include <memory>
#include <set>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_mgr.h"
#include "tensorflow/core/lib/gtl/optional.h"
#include "tensorflow/core/platform/fingerprint.h"
#include "tensorflow/core/platform/stream_executor.h"
#include "tensorflow/core/public/version.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"
#include "tensorflow/core/util/ptr_util.h"
#include "tensorflow/stream_executor/lib/statusor.h"
#include "tensorflow/stream_executor/multi_platform_manager.h"
#include "unsupported/Eigen/CXX11/src/Tensor/TensorDeviceCuda.h"

#define WANT(condition) OP_REQUIRES(context, condition, errors::Internal("line ", __LINE__))

namespace gpu = ::perftools::gputools;

namespace tensorflow {
namespace {

class OldScratch : public se::ScratchAllocator {
 public:
  int64 GetMemoryLimitInBytes(se::Stream *stream) override { return 16; }
  se::port::StatusOr<se::DeviceMemory<uint8>> AllocateBytes(se::Stream *stream,
                                                            int64 size) override {
    if (size > 16) return se::port::Status{gpu::port::error::RESOURCE_EXHAUSTED, "too much"};
    return se::DeviceMemory<uint8>::MakeFromByteSize(room_, size);
  }

 private:
  uint8 room_[16];
};

struct Counter : ResourceBase {
  string DebugString() override { return std::to_string(++asked); }
  int asked = 0;
};

// The project's own members of the same names.
struct Words : std::set<int> {
  bool contains(int) const { return true; }
  int ValueOrDie() const { return 7; }
  int ThenMemZero() const { return 8; }
  bool no_retry_on_failure = false;
};

class RemovedApiOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext *context) override {
    Members(context);
    Functions(context);
    Spellings(context);
    Scratch(context);
    Copies(context);
  }

  void Members(OpKernelContext *context) {
    StringPiece piece("max pool");
    WANT(piece.contains("x p") && !piece.contains("mean") && piece.contains(""));
    WANT(piece.starts_with("max") && !piece.starts_with("pool") && !piece.ends_with("a max pool"));
    WANT(!piece.Consume("pool") && piece.Consume("max ") && piece.ToString() == "pool");

    using Boxed = se::port::StatusOr<std::unique_ptr<int>>;
    Boxed kept(MakeUnique<int>(3));
    WANT(*kept.ValueOrDie() == 3 && kept.ValueOrDie() != nullptr);
    std::unique_ptr<int> moved = Boxed(WrapUnique(new int(4))).ValueOrDie();
    WANT(*moved == 4 && *kept.ConsumeValueOrDie() == 3);

    AllocationAttributes attributes;
    WANT(!attributes.no_retry_on_failure);
    (&attributes)->no_retry_on_failure = true;
    WANT(attributes.no_retry_on_failure && !attributes.retry_on_failure);

    Words words;
    words.no_retry_on_failure = true;
    WANT(words.contains(1) && words.ValueOrDie() == 7 && words.ThenMemZero() == 8);
    WANT(words.no_retry_on_failure);

    core::RefCountPtr<Counter> counter(new Counter);
    const ResourceBase &resource = *counter;
    WANT(resource.DebugString() == "1" && counter->DebugString() == "2");
  }

  void Functions(OpKernelContext *context) {
    TensorShape shape;
    OP_REQUIRES_OK(context, MakeShape(context->input(0), &shape));
    WANT(shape == TensorShape({2, 3}) && !IsLegacyScalar(shape) && !IsLegacyVector(shape));
    WANT(IsLegacyScalar(TensorShape({})) && !IsLegacyScalar(TensorShape({1})));
    std::array<int64, 3> input{9, 8, 7}, window{3, 3, 3}, strides{1, 2, 3}, output, padding;
    OP_REQUIRES_OK(context, Get3dOutputSize(input, window, strides, VALID, &output, &padding));
    WANT(output[0] == 7 && output[1] == 3 && output[2] == 2);
    gtl::optional<int> nothing = gtl::nullopt;
    WANT(!nothing && MakeTypeIndex<int>() != MakeTypeIndex<float>() && CanUseCudnn());
    WANT(Fingerprint64("Hello") == 15404698994557526151ULL);
    Eigen::Matrix2i matrix{{1, 2}, {3, 4}};
    WANT(matrix(Eigen::all, Eigen::last).sum() == 6);
    TF_DCHECK_OK(errors::Internal("never evaluated"));
    Tensor *version = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &version));
    version->scalar<string>()() = TF_VERSION_STRING;
  }

  void Spellings(OpKernelContext *context) {
    const Tensor &input = context->input(0);
    OP_REQUIRES(context, input.dims() == 1, errors::InvalidArgument())
    OP_REQUIRES_OK(context, Status::OK())
    WANT(errors::IsAborted(Status(errors::Code::ABORTED, "")));
    WANT(std::min(std::max(input.dim_size(0), 1LL << 40), input.dim_size(0) << 41) == 1LL << 40);
    WANT(std::min(7ll, input.NumElements()) == 2 && std::max(0.5 * 3LL, 1.0) == 1.5);
    PersistentTensor kept;
    OP_REQUIRES_OK(context, context->allocate_persistent(DT_FLOAT, {2, 3}, &kept, nullptr));
    WANT(kept.NumElements() == 6);
    TensorReference(input).Unref();

    Allocator *allocator = cpu_allocator();
    tstring *texts = allocator->Allocate<tstring>(2);
    WANT(texts[1].empty());
    allocator->Deallocate(texts, 2);
    port::aligned_free(port::aligned_malloc(8, 64));
    Notification done;
    Eigen::SimpleThreadPool pool(1);
    pool.Schedule([&] { done.Notify(); });
    done.WaitForNotification();
    WANT(Eigen::internal::scalar_sigmoid_op<float>()(0) == 0.5f);
    WANT(strings::Printf("%03d", 7) == "007");

    se::DeviceDescription description;
    description.set_cuda_compute_capability(se::CudaComputeCapability(7, 5));
    int major = 0, minor = 0;
    WANT(description.cuda_compute_capability(&major, &minor) && major == 7 && minor == 5);
    if (input.dims() == 0) GetCudaStream(context);

    int types = 0;
#define COUNT(T) types++;
    TF_CALL_GPU_NUMBER_TYPES(COUNT)
    WANT(types == 3);
    TF_CALL_GPU_ALL_TYPES(COUNT)
    WANT(types == 9);

    struct {
      int x, y;
    } blockIdx{0, 1}, blockDim{1, 2}, threadIdx{0, 1}, gridDim{1, 2}, size{0, 11};
    int sum = 0;
    CUDA_AXIS_KERNEL_LOOP(i, size, y) sum += i;
    WANT(sum == 3 + 7);
  }

  void Scratch(OpKernelContext *context) {
    OldScratch old;
    se::ScratchAllocator &today = old;
    WANT(today.GetMemoryLimitInBytes() == 16 && today.AllocateBytes(8).ValueOrDie().size() == 8);
    WANT(today.AllocateBytes(17).status().code() == se::port::error::RESOURCE_EXHAUSTED);
  }

  void Copies(OpKernelContext *context) {
    auto *platform = se::MultiPlatformManager::PlatformWithName("Host").ValueOrDie();
    auto stream = platform->ExecutorForDevice(0).ValueOrDie()->CreateStream().ValueOrDie();
    se::cuda::ScopedActivateExecutorContext active{stream->parent()};
    const uint32 from[4] = {1, 2, 3, 4};
    uint32 first[4], second[4], back[4];
    se::DeviceMemoryBase a(first, sizeof first), b(second, sizeof second);
    bool called = false;
    WANT(stream->ThenMemcpy(&a, from, sizeof from)
             .ThenMemset32(&b, 9, sizeof second)
             .ThenMemcpyD2D(&b, a, 3 * sizeof *first)
             .ThenMemZero(&b, sizeof *second)
             .ThenMemcpyD2H<uint32>(se::DeviceMemory<uint32>(b), back)
             .ThenDoHostCallback([&] { called = true; })
             .ok());
    OP_REQUIRES_OK(context, stream->BlockHostUntilDone());
    WANT(called && back[0] == 0 && back[1] == 2 && back[2] == 3 && back[3] == 9);

    // The host platform has no BLAS.
    se::DeviceMemory<float> floats(a);
    WANT(!stream->ThenBlasScal(4, 2.0f, &floats, 1).ok() && !stream->ok());
  }
};

REGISTER_OP("RemovedApi").Input("shape: int32").Output("version: string");
REGISTER_KERNEL_BUILDER(Name("RemovedApi").Device(DEVICE_CPU), RemovedApiOp);

}  // namespace
}  // namespace tensorflow
