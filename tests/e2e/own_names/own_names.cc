// Has names of its own that bridges also know, and uses TensorFlow's beside them. Each WANT gives
// the op's output a row of [line, value, the right value].
#define EIGEN_USE_GPU
#include <memory>
#include <string>
#include <vector>

#include "cuda/include/sizes.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tsl/table.h"

#define WANT(right, ...) rows.insert(rows.end(), {__LINE__, int(__VA_ARGS__), right})
#define QUOTE(x) #x
#define JOIN(a, b) a##b
// Here tokens cannot tell whose Status is meant.
#define SUCCESS Status::OK()

namespace ledger {
class Status {
 public:
  static Status OK();
  int value = 1;
};
Status Status::OK() { return Status{2}; }
int direct() { return Status::OK().value; }
int through_macro() { return SUCCESS.value; }

namespace errors {
int IsNotFound(const tensorflow::Status &) { return 3; }
}  // namespace errors
int not_found() { return errors::IsNotFound(tensorflow::Status()); }

const int kint32max = 5;
int limit() { return kint32max; }

int cudaThreadSynchronize() { return 11; }
int synchronize() { return cudaThreadSynchronize(); }

class Thing {
 public:
  constexpr int ok() const & { return 13; }
  constexpr int ok() && { return 17; }
  int error_message() const { return 19; }
  int implementation() const { return 23; }
  int allocate_persistent(int a, int b = 1) const { return a + b; }
  int ThenBlasGemm(int a) const { return a; }
  int tensorflow_gpu_device_info() const { return 31; }
  int tensorflow_accelerator_device_info() const { return -1; }
  template <class T>
  int flat() const {
    return std::is_same<T, std::string>::value ? 37 : -1;
  }
  int peek() const { return this->maxCudaThreadsPerBlock(); }
  int memoryType : 8;
  int type = -1;

 private:
  int maxCudaThreadsPerBlock() const { return 41; }
};
constexpr Thing make() { return Thing{}; }
static_assert(make().ok() == 17, "a constant expression stays one");
}  // namespace ledger

struct Healthy : Eigen::GpuDevice {
  Healthy() : Eigen::GpuDevice(nullptr) {}
  int ok() const { return 43; }
};
struct Wordy : tensorflow::Tensor {
  template <class T>
  int flat() const {
    return std::is_same<T, std::string>::value ? 47 : -1;
  }
};
struct GpuStream;
const int my_kint32max = 53;

using namespace tensorflow;

class OwnNamesOp : public OpKernel {
 public:
  using OpKernel::OpKernel;
  void Compute(OpKernelContext *context) override {
    std::vector<int> rows;
    own(rows);
    tensorflows(rows);
    Tensor *output = nullptr;
    const TensorShape shape({int(rows.size()) / 3, 3});
    OP_REQUIRES_OK(context, context->allocate_output(0, shape, &output));
    std::copy(rows.begin(), rows.end(), output->flat<int>().data());
  }

 private:
  static void own(std::vector<int> &rows) {
    WANT(2, ledger::direct());
    WANT(2, ledger::through_macro());
    WANT(2, ledger::Status::OK().value);
    WANT(3, ledger::not_found());
    WANT(5, ledger::limit());
    WANT(11, ledger::synchronize());
    auto thing = ledger::make();
    auto pointer = std::make_shared<ledger::Thing>();
    WANT(13, thing.ok());
    WANT(13, pointer->ok());
    WANT(17, std::move(thing).ok());
    WANT(19, pointer->error_message());
    WANT(23, thing.implementation());
    WANT(29, thing.allocate_persistent(28));
    WANT(29, pointer->ThenBlasGemm(29));
    WANT(31, thing.tensorflow_gpu_device_info());
    WANT(37, pointer->flat<std::string>());
    WANT(41, thing.peek());
    pointer->memoryType = 59;
    WANT(59, pointer->memoryType);
    WANT(43, Healthy().ok());
    WANT(47, Wordy().flat<std::string>());
    WANT(53, JOIN(my_, kint32max));
    WANT(10, sizeof QUOTE(kint32max));
    WANT(61, kFromTsl);
    WANT(67, kFromCuda);
  }

  static void tensorflows(std::vector<int> &rows) {
    WANT(1, Status::OK().ok());
    WANT(1, SUCCESS.ok());
    const Status lost(error::NOT_FOUND, "lost");
    WANT(4, lost.error_message().size());
    WANT(4, (&lost)->error_message().size());
    WANT(1, errors::IsNotFound(lost));
    WANT(2147483647, kint32max);
    Tensor text(DT_STRING, TensorShape({1}));
    TTypes<string>::Flat flat = text.flat<string>();
    flat(0) = "kiln";
    WANT(4, text.flat<std::string>()(0).size());
    cudaPointerAttributes attributes = {};
    attributes.type = cudaMemoryTypeManaged;
    WANT(cudaMemoryTypeManaged, attributes.memoryType);
    WANT(1, (&attributes)->isManaged);
  }
};

// Eigen's own ok() is a constant false here. The bridge asks CUDA, which the test looks for.
__attribute__((visibility("default"), used)) bool is_healthy(const Eigen::GpuDevice &device) {
  return device.ok();
}

REGISTER_OP("OwnText").Attr("T: type");
REGISTER_KERNEL_BUILDER(Name("OwnText").Device(DEVICE_CPU).TypeConstraint<string>("T"), OwnNamesOp);

REGISTER_OP("OwnNames").Output("rows: int32").SetIsStateful();
REGISTER_KERNEL_BUILDER(Name("OwnNames").Device(DEVICE_CPU), OwnNamesOp);
