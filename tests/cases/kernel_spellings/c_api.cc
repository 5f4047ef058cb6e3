// The same op through the C API, which old releases offer only in part.
#if TF_MINOR_VERSION >= 14
#include "tensorflow/c/kernels.h"
#include "tensorflow/core/framework/op.h"

void LaunchStep(int n, const float* x, float* y);

static void Run(void*, TF_OpKernelContext* ctx) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor* x = nullptr;
  TF_GetInput(ctx, 0, &x, status);
  const int64_t n = TF_Dim(x, 0);
  TF_Tensor* y = TF_AllocateOutput(ctx, 0, TF_FLOAT, &n, 1, n * sizeof(float), status);
  LaunchStep(n, static_cast<float*>(TF_TensorData(x)), static_cast<float*>(TF_TensorData(y)));
  TF_DeleteTensor(x);
  TF_DeleteTensor(y);
  TF_DeleteStatus(status);
}

static void RunLater(void* kernel, TF_OpKernelContext* ctx, TF_AsyncOpKernelDoneCallback* done) {
  Run(kernel, ctx);
  TF_RunAsyncOpKernelDoneCallback(done);
}

REGISTER_OP("SpeltPlain").Input("x: float").Output("y: float");
REGISTER_OP("SpeltPlainLater").Input("x: float").Output("y: float");

static const bool registered = [] {
  TF_Status* status = TF_NewStatus();
  TF_RegisterKernelBuilder("Plain", TF_NewKernelBuilder("SpeltPlain", "GPU", nullptr, Run, nullptr),
                           status);
  TF_RegisterKernelBuilder(
      "PlainLater", TF_NewAsyncKernelBuilder("SpeltPlainLater", "GPU", nullptr, RunLater, nullptr),
      status);
  TF_DeleteStatus(status);
  return true;
}();
#endif
