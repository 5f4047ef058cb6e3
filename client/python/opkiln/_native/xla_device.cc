// The devices that kernels run on under XLA. See xla.h.
#define EIGEN_USE_THREADS

#include <set>

#include "access.h"
#include "tensorflow/c/eager/tfe_context_internal.h"
#include "tensorflow/core/framework/resource_mgr.h"
#include "tensorflow/core/platform/threadpool.h"
#include "unsupported/Eigen/CXX11/Tensor"
#include "xla.h"
#include "xla/stream_executor/stream.h"

namespace opkiln {
namespace {

// The top byte of AllocatorAttributes is the device's own. Here it holds an output's index plus 1.
constexpr int kOutputShift = 24;
constexpr int kMaxLentOutputs = 255;

thread_local Loan *loan;

std::mutex devices_mutex;
auto &devices = *new std::vector<LendingDevice *>;

// Gives out one buffer of the current loan, or real memory where that does not fit.
class Lender : public tf::Allocator {
 public:
  Lender(tf::Allocator *real, size_t output) : real_(real), output_(output) {}

  std::string Name() override { return real_->Name(); }
  tf::AllocatorMemoryType GetMemoryType() const override { return real_->GetMemoryType(); }

  void *AllocateRaw(size_t alignment, size_t size) override {
    Loan::Buffer *buffer = on_loan();
    if (buffer && buffer->data && buffer->state == Loan::kOffered && buffer->size == size) {
      buffer->state = Loan::kTaken;
      return buffer->data;
    }
    void *data = real_->AllocateRaw(alignment, size);
    std::lock_guard<std::mutex> lock(mutex_);
    if (data) owned_.insert(data);
    return data;
  }

  void DeallocateRaw(void *data) override {
    Loan::Buffer *buffer = on_loan();
    if (buffer && buffer->data == data) {
      buffer->state = Loan::kReturned;
      return;
    }
    std::lock_guard<std::mutex> lock(mutex_);
    if (owned_.erase(data)) real_->DeallocateRaw(data);
  }

 private:
  Loan::Buffer *on_loan() const {
    return loan && output_ < loan->buffers.size() ? &loan->buffers[output_] : nullptr;
  }

  tf::Allocator *real_;
  size_t output_;
  std::mutex mutex_;
  std::set<void *> owned_;  // the real memory that it gave out
};

void *stream_of(const tf::Device *device) {
  const auto *gpu = device->tensorflow_accelerator_device_info();
  return gpu && gpu->stream ? gpu->stream->platform_specific_handle().stream : nullptr;
}

OPKILN_ACCESS(resources_mutex, &tf::ResourceMgr::mu_);
OPKILN_ACCESS(containers, &tf::ResourceMgr::containers_);

// TensorFlow keeps a device's compiled programs in a resource, and makes it again when it is gone.
void forget_programs(tf::ResourceMgr *resources) {
  tf::ResourceHandle compiler;
  compiler.set_container(resources->default_container());
  compiler.set_name("xla_device_compiler");
  {
    tf::mutex_lock lock(resources->*resources_mutex());
    for (const auto &container : resources->*containers()) {
      for (const auto &resource : *container.second)
        if (resource.first.second == compiler.name()) compiler.set_hash_code(resource.first.first);
    }
  }
  resources->Delete(compiler).IgnoreError();  // where it has compiled nothing
}

}  // namespace

Loan::Loan() : outer(loan) { loan = this; }
Loan::~Loan() { loan = outer; }

LendingDevice::LendingDevice(tf::Device *real)
    : Device(real->env(), real->attributes()), real_(real) {
  for (int output = 0; output < kMaxLentOutputs; output++)
    lenders_.push_back(new Lender(real->GetAllocator({}), output));
  set_tensorflow_accelerator_device_info(
      const_cast<AcceleratorDeviceInfo *>(real->tensorflow_accelerator_device_info()));
  // XLA calls kernels on the threads of TensorFlow's pool. If they waited there for work that they
  // had given to that pool, no thread might be left to do it.
  workers_.num_threads = real->tensorflow_cpu_worker_threads()->num_threads;
  workers_.workers = stream_of(real)
                         ? real->tensorflow_cpu_worker_threads()->workers
                         : new tf::thread::ThreadPool(env(), "opkiln", workers_.num_threads);
  set_tensorflow_cpu_worker_threads(&workers_);
  Eigen::ThreadPoolDevice eigen(workers_.workers->AsEigenThreadPool(), workers_.num_threads);
  set_eigen_cpu_device(&eigen);
}

LendingDevice *LendingDevice::find(void *stream) {
  std::lock_guard<std::mutex> lock(devices_mutex);
  for (LendingDevice *device : devices)
    if (stream_of(device) == stream) return device;
  return nullptr;
}

tf::AllocatorAttributes LendingDevice::attributes_of_output(int index) {
  tf::AllocatorAttributes attributes;
  if (index < kMaxLentOutputs) attributes.value = uint32_t(index + 1) << kOutputShift;
  return attributes;
}

tf::DeviceContext *LendingDevice::context() const {
  const auto *gpu = tensorflow_accelerator_device_info();
  return gpu ? gpu->default_context : nullptr;
}

tf::Allocator *LendingDevice::GetAllocator(tf::AllocatorAttributes attributes) {
  const uint32_t output = attributes.value >> kOutputShift;
  attributes.value ^= output << kOutputShift;
  return output && !attributes.value ? lenders_[output - 1] : real_->GetAllocator(attributes);
}

}  // namespace opkiln

// Takes the devices of an eager context, which must never be destroyed. A session's GPUs work on
// the same streams.
extern "C" void opkiln_xla_use_context(TFE_Context *context) {
  using namespace opkiln;
  std::lock_guard<std::mutex> lock(devices_mutex);
  devices.clear();
  for (tf::Device *device : tf::unwrap(context)->ListLocalTfDevices())
    if (device->device_type() == "CPU" || device->device_type() == "GPU")
      devices.push_back(new LendingDevice(device));
}

// A compiled program may hold what replaced code computed from constants, and the shapes it gave.
extern "C" void opkiln_xla_forget_programs() {
  using namespace opkiln;
  std::lock_guard<std::mutex> lock(devices_mutex);
  for (LendingDevice *device : devices) forget_programs(device->resource_manager());
}
