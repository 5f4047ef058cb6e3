// Ops that call `work`, which is elsewhere. The length of their input is the stream to give it.
#include <thread>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

extern "C" void work(long stream);

struct Worker : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext *ctx) override { work(ctx->input(0).NumElements()); }
};

struct AsyncWorker : AsyncOpKernel {
  using AsyncOpKernel::AsyncOpKernel;
  void ComputeAsync(OpKernelContext *ctx, DoneCallback done) override {
    work(ctx->input(0).NumElements());
    done();
  }
};

struct ThreadWorker : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext *ctx) override {
    std::thread(work, ctx->input(0).NumElements()).join();
  }
};

REGISTER_OP("Worker").Input("x: float");
REGISTER_OP("AsyncWorker").Input("x: float");
REGISTER_OP("ThreadWorker").Input("x: float");
REGISTER_KERNEL_BUILDER(Name("Worker").Device(DEVICE_GPU), Worker);
REGISTER_KERNEL_BUILDER(Name("AsyncWorker").Device(DEVICE_GPU), AsyncWorker);
REGISTER_KERNEL_BUILDER(Name("ThreadWorker").Device(DEVICE_GPU), ThreadWorker);
