// Spellings from every age of TensorFlow's API in one CPU op, so each release needs some bridges.
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/shape_inference.h"
#include "tensorflow/core/kernels/bounds_check.h"
#include "tensorflow/core/platform/default/logging.h"
#include "tensorflow/core/public/version.h"
#include "third_party/eigen3/Eigen/Core"

using namespace tensorflow;

REGISTER_OP("LabelCount")
    .Input("label: string")
    .Input("limit: int32")
    .Output("text: string")
    .Output("numbers: int64")
    .SetShapeFn([](shape_inference::InferenceContext* c) {
      c->set_output(0, c->Scalar());
      c->set_output(1, c->Vector(6));
      return ::tensorflow::Status::OK();
    });

static Status CheckLength(const string& label, int limit) {
  if (!FastBoundsCheck(label.size(), limit)) return Status(error::OUT_OF_RANGE, "too long");
  return OkStatus();
}

// Gives the label with a verdict, and [calls so far, kint32max, major version, whether on a GPU,
// the sizes of two convolutions].
class LabelCountOp : public OpKernel {
 public:
  explicit LabelCountOp(OpKernelConstruction* ctx) : OpKernel(ctx) {
    Tensor* calls = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_persistent(DT_INT64, TensorShape({}), &calls_, &calls));
    calls->scalar<int64>()() = 0;
  }

  void Compute(OpKernelContext* ctx) override {
    const string label = ctx->input(0).scalar<string>()();
    const int limit = ctx->input(1).scalar<int32>()();
    CHECK_GE(limit, 0) << "limit " << limit << " of " << 2.5f;
    VLOG(1) << label << " " << label.size() << " " << true << " " << 0.5 << " " << &label;
    if (limit == kint32max) LOG(WARNING) << "no limit: " << limit << " " << int64(limit) << 'x';
    Status verdict = CheckLength(label, std::min(limit, kint32max));
    OP_REQUIRES(ctx, limit > 0 || !errors::IsOutOfRange(verdict), verdict);

    Tensor *text = nullptr, *numbers = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, TensorShape({}), &text));
    OP_REQUIRES_OK(ctx, ctx->allocate_output(1, TensorShape({6}), &numbers));
    std::string* start = &text->scalar<std::string>()();
    *start = label + ":";
    string& whole = text->flat<string>()(0);
    whole.append(verdict.error_message().c_str());
    mutex_lock lock(mu_);
    numbers->flat<int64>()(0) = ++calls_.AccessTensor(ctx)->scalar<int64>()();
    numbers->flat<int64>()(1) = kint32max;
    numbers->flat<int64>()(2) = TF_MAJOR_VERSION;
    numbers->flat<int64>()(3) = ctx->device()->tensorflow_gpu_device_info() != nullptr;
    int64 *sizes = &numbers->flat<int64>()(4), padding;
    OP_REQUIRES_OK(ctx, GetWindowedOutputSize(20, 3, 2, VALID, &sizes[0], &padding));
    OP_REQUIRES_OK(ctx, GetWindowedOutputSizeV2(20, 3, 4, 1, VALID, &sizes[1], &padding));
  }

 private:
  mutex mu_;
  PersistentTensor calls_ GUARDED_BY(mu_);
  int spare_ TF_GUARDED_BY(mu_) = 0;
};
REGISTER_KERNEL_BUILDER(Name("LabelCount").Device(DEVICE_CPU), LabelCountOp);

REGISTER_OP("QuadSum").Input("x: int32").Output("sums: float");
