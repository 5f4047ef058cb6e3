// Runs an op's own kernel on XLA's buffers. See xla.h.
#include <cstring>
#include <deque>

#include "absl/synchronization/notification.h"
#include "tensorflow/core/framework/allocation_description.pb.h"
#include "tensorflow/core/framework/cancellation.h"
#include "tensorflow/core/framework/node_properties.h"
#include "tensorflow/core/framework/resource_mgr.h"
#include "tensorflow/core/public/version.h"
#include "xla.h"

namespace opkiln {
namespace {

std::mutex sites_mutex;
auto &sites = *new std::deque<std::unique_ptr<Site>>;

// Memory of XLA's. TensorFlow never reuses such a tensor for an output.
class Borrowed : public tf::TensorBuffer {
 public:
  Borrowed(void *data, size_t size) : TensorBuffer(data), size_(size) {}
  size_t size() const override { return size_; }
  TensorBuffer *root_buffer() override { return this; }
  void FillAllocationDescription(tf::AllocationDescription *) const override {}
  bool OwnsMemory() const override { return false; }

 private:
  size_t size_;
};

size_t size_of(const Argument &argument) {
  return argument.shape.num_elements() * tf::DataTypeSize(argument.type);
}

bool is_aligned(const void *data) {
  return reinterpret_cast<uintptr_t>(data) % EIGEN_MAX_ALIGN_BYTES == 0;
}

tf::AllocatorAttributes host_memory() {
  tf::AllocatorAttributes attributes;
  attributes.set_on_host(true);
  attributes.set_gpu_compatible(true);
  return attributes;
}

// One run of a site's kernel.
class Call {
 public:
  // `owner` has XLA's buffers, and `runner` runs the kernel.
  Call(Site *site, LendingDevice *owner, LendingDevice *runner, const Few<void *> &results)
      : site_(site),
        owner_(owner),
        runner_(runner),
        results_(results.begin(), results.begin() + site->outputs.size()) {}

  absl::Status run(const Few<void *> &operands) {
    TF_RETURN_IF_ERROR(find_kernel());
    size_t operand = 0;
    for (const Argument &input : site_->inputs) {
      if (input.constant)
        inputs_.push_back(*input.constant);
      else
        TF_RETURN_IF_ERROR(add_input(input, operands[operand++]));
    }
    for (const Argument &output : site_->outputs) {
      void *data = results_[loan_.buffers.size()];
      bool lent = !output.on_host && is_aligned(data);
      loan_.buffers.push_back({lent ? data : nullptr, size_of(output), Loan::kOffered});
    }
    TF_RETURN_IF_ERROR(compute());
    return check_nothing_kept();
  }

 private:
  absl::Status find_kernel() {
    std::lock_guard<std::mutex> lock(site_->mutex);
    if (site_->keeps_tensors) return keeps_tensors();
    std::unique_ptr<tf::OpKernel> &kernel = site_->kernels[runner_];
    if (!kernel) {
      std::shared_ptr<const tf::NodeProperties> node;
      TF_RETURN_IF_ERROR(
          tf::NodeProperties::CreateFromNodeDef(site_->node, tf::OpRegistry::Global(), &node));
      TF_RETURN_IF_ERROR(tf::CreateOpKernel(
          tf::DeviceType(runner_->device_type()), runner_, runner_->GetAllocator({}), nullptr,
          runner_->resource_manager(), node, TF_GRAPH_DEF_VERSION, &kernel_));
      kernel.reset(kernel_);
    }
    kernel_ = kernel.get();
    return absl::OkStatus();
  }

  static tf::Tensor borrow(const Argument &argument, void *data, Borrowed **buffer = nullptr) {
    auto *borrowed = new Borrowed(data, size_of(argument));
    if (buffer) *buffer = borrowed;
    return tf::Tensor(argument.type, argument.shape,
                      tf::core::RefCountPtr<tf::TensorBuffer>(borrowed));
  }

  // Between tensors where XLA's buffers are. On a GPU it goes on the stream, and nothing waits.
  absl::Status copy(const tf::Tensor &from, tf::Tensor *to) {
    absl::Status status;
    if (owner_->context())
      owner_->context()->CopyTensorInSameDevice(&from, owner_->real(), to,
                                                [&](const absl::Status &done) { status = done; });
    else if (from.TotalBytes())
      std::memcpy(to->data(), from.data(), from.TotalBytes());
    return status;
  }

  absl::Status allocate(const tf::Tensor &like, tf::AllocatorAttributes where, tf::Tensor *made) {
    *made = tf::Tensor(owner_->GetAllocator(where), like.dtype(), like.shape());
    if (made->IsInitialized()) return absl::OkStatus();
    return absl::ResourceExhaustedError("no memory is left for a copy of a tensor");
  }

  absl::Status add_input(const Argument &input, void *data) {
    Borrowed *buffer = nullptr;
    tf::Tensor given = borrow(input, data, &buffer);
    if (!input.on_host && is_aligned(data)) {
      inputs_.push_back(std::move(given));
      borrowed_.push_back(buffer);
      return absl::OkStatus();
    }
    tf::Tensor *own = &inputs_.emplace_back();
    TF_RETURN_IF_ERROR(
        allocate(given, input.on_host ? host_memory() : tf::AllocatorAttributes(), own));
    if (!input.on_host) return copy(given, own);
    return owner_->context()->CopyDeviceTensorToCPUSync(&given, "", owner_->real(), own);
  }

  absl::Status compute() {
    static auto *cancellation = new tf::CancellationManager;
    static std::function<void(std::function<void()>)> run_here = [](auto work) { work(); };
    static std::atomic<int64_t> steps{int64_t{1} << 62};  // apart from TensorFlow's own
    Few<tf::TensorValue> inputs;
    Few<tf::AllocatorAttributes> input_places, output_places;
    for (size_t i = 0; i < inputs_.size(); i++) {
      inputs.emplace_back(&inputs_[i]);
      input_places.push_back(site_->inputs[i].on_host ? host_memory() : tf::AllocatorAttributes());
    }
    for (const Argument &output : site_->outputs)
      output_places.push_back(output.on_host
                                  ? host_memory()
                                  : LendingDevice::attributes_of_output(output_places.size()));
    tf::OpKernelContext::Params params;
    params.step_id = steps++;
    params.op_kernel = kernel_;
    params.device = runner_;
    params.op_device_context = runner_->context();
    params.resource_manager = runner_->resource_manager();
    tf::ScopedStepContainer step(params.step_id, [this](const std::string &name) {
      runner_->resource_manager()->Cleanup(name).IgnoreError();
    });
    params.step_container = &step;
    params.cancellation_manager = cancellation;
    params.runner = &run_here;
    params.inputs = inputs;
    params.input_alloc_attrs = input_places;
    params.output_attr_array = output_places.data();
    tf::OpKernelContext op(&params, site_->outputs.size());
    if (tf::AsyncOpKernel *asynchronous = kernel_->AsAsync()) {
      auto done = std::make_shared<absl::Notification>();
      runner_->real()->ComputeAsync(asynchronous, &op, [done] { done->Notify(); });
      done->WaitForNotification();
    } else {
      runner_->real()->Compute(kernel_, &op);
    }
    TF_RETURN_IF_ERROR(op.status());
    return deliver(&op);
  }

  // Copies each output that the kernel did not make in XLA's buffer.
  absl::Status deliver(tf::OpKernelContext *op) {
    bool misplaced = false;  // a buffer that a copy will overwrite may hold another output
    for (size_t i = 0; i < results_.size(); i++) {
      const tf::Tensor *made = op->mutable_output(i);
      if (!made) return absl::InternalError(absl::StrCat("its kernel did not set output ", i));
      if (made->shape() != site_->outputs[i].shape) {
        return absl::FailedPreconditionError(
            absl::StrCat("its kernel gave output ", i, " the shape ", made->shape().DebugString(),
                         ", and XLA relies on its shape function, which says ",
                         site_->outputs[i].shape.DebugString(),
                         ". Correct the shape function, or pass jit_compile=False"));
      }
      misplaced |= loan_.buffers[i].state == Loan::kTaken && made->data() != results_[i];
    }
    Few<tf::Tensor> spares(misplaced ? results_.size() : 0);
    for (size_t i = 0; i < spares.size(); i++) {
      if (site_->outputs[i].on_host) continue;
      TF_RETURN_IF_ERROR(allocate(*op->mutable_output(i), {}, &spares[i]));
      TF_RETURN_IF_ERROR(copy(*op->mutable_output(i), &spares[i]));
    }
    for (size_t i = 0; i < results_.size(); i++) {
      const Argument &output = site_->outputs[i];
      const tf::Tensor &made = misplaced && !output.on_host ? spares[i] : *op->mutable_output(i);
      if (made.data() == results_[i] || !size_of(output)) continue;
      tf::Tensor result = borrow(output, results_[i]);
      TF_RETURN_IF_ERROR(output.on_host ? owner_->context()->CopyCPUTensorToDeviceSync(
                                              &made, owner_->real(), &result)
                                        : copy(made, &result));
    }
    return absl::OkStatus();
  }

  // XLA is about to reuse its buffers. An asynchronous kernel may let go of them a moment late.
  absl::Status check_nothing_kept() {
    bool kept = false;
    for (const Borrowed *buffer : borrowed_) kept |= !buffer->RefCountIsOne();
    for (const Loan::Buffer &buffer : loan_.buffers) kept |= buffer.state == Loan::kTaken;
    if (!kept || kernel_->AsAsync()) return absl::OkStatus();
    std::lock_guard<std::mutex> lock(site_->mutex);
    site_->keeps_tensors = true;
    return keeps_tensors();
  }

  static absl::Status keeps_tensors() {
    return absl::FailedPreconditionError(
        "its kernel keeps an input or output after it returns, and XLA reuses that memory. Keep a "
        "copy instead, or pass jit_compile=False");
  }

  Site *site_;
  LendingDevice *owner_, *runner_;
  Few<void *> results_;  // XLA's buffer for each output
  tf::OpKernel *kernel_ = nullptr;
  Loan loan_;
  Few<tf::Tensor> inputs_;
  Few<const Borrowed *> borrowed_;  // the buffers of those inputs that are XLA's
};

}  // namespace

absl::Status call_site(int64_t number, void *stream, const Few<void *> &operands,
                       const Few<void *> &results) {
  std::unique_lock<std::mutex> lock(sites_mutex);
  if (size_t(number) >= sites.size())
    return absl::InternalError("opkiln: this program was compiled by another process");
  Site *site = sites[number].get();
  lock.unlock();
  LendingDevice *owner = LendingDevice::find(stream);
  LendingDevice *runner = site->gpu_kernel || !stream ? owner : LendingDevice::find(nullptr);
  absl::Status status =
      owner && runner ? Call(site, owner, runner, results).run(operands)
                      : absl::InternalError("XLA runs it on a stream that is no GPU device's");
  if (status.ok()) return status;
  return absl::Status(status.code(), absl::StrCat(site->node.op(), " (", site->node.name(),
                                                  "): ", status.message()));
}

int64_t add_site(std::unique_ptr<Site> site) {
  std::lock_guard<std::mutex> lock(sites_mutex);
  sites.push_back(std::move(site));
  return sites.size() - 1;
}

}  // namespace opkiln
