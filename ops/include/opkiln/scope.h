// The guard that opens each Compute method, so that the runtime knows whose stream to fence.
#pragma once

#include <opkiln/runtime.h>

#include <atomic>
#include <functional>
#include <memory>
#include <string>

// This comes before the file's own #define lines, so it must not include TensorFlow's headers.
#define OPKILN_SCOPE(...)                                                                       \
  ::opkiln::Scope<::tensorflow::OpKernelContext> opkiln_scope(                                  \
      [](::tensorflow::OpKernelContext *opkiln_op, const char *opkiln_reason) {                 \
        opkiln_op->SetStatus(                                                                   \
            ::tensorflow::errors::Internal("a CUDA kernel failed to launch: ", opkiln_reason)); \
      },                                                                                        \
      __VA_ARGS__)

namespace opkiln {

template <class Op>
class OPKILN_HIDDEN Scope : Context {
 public:
  using SetError = void (*)(Op *, const char *);

  Scope(SetError set_error, Op *context) : Context(), set_error_(set_error) {
    if (!enter || !context || !on_gpu(context->device(), 0)) return;
    op = context;
    device = &context->eigen_gpu_device();
    fail = report;
    enter(this);
  }

  // After `done` the context may be gone, while ComputeAsync still runs.
  template <class Done>
  Scope(SetError set_error, Op *context, Done &done) : Scope(set_error, context) {
    if (op) watch(done, 0);
  }

  ~Scope() {
    if (op) leave(this);
  }

  Scope(const Scope &) = delete;
  Scope &operator=(const Scope &) = delete;

 private:
  template <class Device>
  static auto on_gpu(Device *device, int)
      -> decltype(device->tensorflow_accelerator_device_info() != nullptr) {
    return device->tensorflow_accelerator_device_info() &&
           device->name().find("GPU") != std::string::npos;
  }
  template <class Device>
  static bool on_gpu(Device *device, long) {
    return device->tensorflow_gpu_device_info() != nullptr;
  }

  void watch(std::function<void()> &done, int) {
    auto finished = finished_ = std::make_shared<std::atomic<bool>>(false);
    auto original = done;
    done = [finished, original] {
      *finished = true;
      original();
    };
  }
  template <class Other>
  void watch(Other &, long) {
    finished_ = std::make_shared<std::atomic<bool>>(true);
  }

  static bool has_empty_tensor(Op *context) {
    for (int i = 0; i < context->num_inputs(); i++)
      if (context->has_input(i) && !context->input_is_ref(i) && !context->input(i).NumElements())
        return true;
    for (int i = 0; i < context->num_outputs(); i++)
      if (context->mutable_output(i) && !context->mutable_output(i)->NumElements()) return true;
    return false;
  }

  // Many ops launch no blocks for an empty tensor and ignore the error, which does no harm.
  static void report(Context *self, const char *reason, bool empty) {
    auto *scope = static_cast<Scope *>(self);
    auto *context = static_cast<Op *>(scope->op);
    if ((scope->finished_ && *scope->finished_) || (empty && has_empty_tensor(context))) return;
    scope->set_error_(context, reason);
  }

  SetError set_error_;
  std::shared_ptr<std::atomic<bool>> finished_;
};

}  // namespace opkiln
