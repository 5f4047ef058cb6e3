// An op for each thing that a kernel may do under XLA, with a CPU and a GPU kernel unless it says.
#define EIGEN_USE_GPU
#define EIGEN_USE_THREADS
#include <atomic>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/util/work_sharder.h"
using namespace tensorflow;
using shape_inference::InferenceContext;
using shape_inference::UnchangedShape;

// y[i] = gain * x[i % period] + step * i
__global__ void MapKernel(const float *x, int period, float gain, float step, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = gain * x[i % period] + step * i;
}

struct Base : OpKernel {
  explicit Base(OpKernelConstruction *c) : OpKernel(c), gpu(c->device_type() == DEVICE_GPU) {}

  void Map(OpKernelContext *c, const Tensor &x, float gain, float step, Tensor *y) {
    const float *in = x.flat<float>().data();
    float *out = y->flat<float>().data();
    int n = y->NumElements(), period = x.NumElements();
    if (gpu && n)
      MapKernel<<<(n + 255) / 256, 256, 0, c->eigen_gpu_device().stream()>>>(in, period, gain, step,
                                                                             out, n);
    for (int i = 0; !gpu && i < n; i++) out[i] = gain * in[i % period] + step * i;
  }

  Tensor *Output(OpKernelContext *c, int index, const TensorShape &shape) {
    Tensor *y = nullptr;
    TF_CHECK_OK(c->allocate_output(index, shape, &y));
    return y;
  }

  bool gpu;
};

#define KERNELS(name, ...)                                           \
  REGISTER_KERNEL_BUILDER(Name(#name).Device(DEVICE_CPU), name##Op); \
  REGISTER_KERNEL_BUILDER(Name(#name).Device(DEVICE_GPU) __VA_ARGS__, name##Op)

// Every way to make an output. Each depends on the order of the elements in memory.
struct OutputsOp : Base {
  explicit OutputsOp(OpKernelConstruction *c) : Base(c) {
    OP_REQUIRES_OK(c, c->GetAttr("gains", &gains));
  }
  void Compute(OpKernelContext *c) override {
    const Tensor &x = c->input(0);
    Tensor swapped, temporary, *forwarded = nullptr;
    OP_REQUIRES_OK(c, c->allocate_temp(DT_FLOAT, x.shape(), &swapped, c->output_alloc_attr(0)));
    OP_REQUIRES_OK(c, c->allocate_temp(DT_FLOAT, x.shape(), &temporary));
    Map(c, x, gains[0], 1, &temporary);
    Map(c, x, gains[1], 2, &swapped);
    c->set_output(0, temporary);
    c->set_output(1, swapped);
    c->set_output(2, x);
    Map(c, temporary, 3, 1, Output(c, 3, x.shape()));
    c->set_output(4, *c->mutable_output(3));
    OP_REQUIRES_OK(c, c->forward_input_or_allocate_output({1}, 5, x.shape(), &forwarded));
    Map(c, c->input(1), 5, 1, forwarded);
  }
  std::vector<float> gains;
};
REGISTER_OP("Outputs")
    .Input("x: float")
    .Input("other: float")
    .Output("y: N * float")
    .Attr("N: int = 6")
    .Attr("gains: list(float)")
    .SetShapeFn([](InferenceContext *c) {
      for (int i = 0; i < 6; i++) c->set_output(i, c->input(0));
      return Status();
    });
KERNELS(Outputs);

// Inputs and an output in host memory. The value of `size` gives the shape.
struct SpreadOp : Base {
  using Base::Base;
  void Compute(OpKernelContext *c) override {
    int size = c->input(2).flat<int>()(0);
    OP_REQUIRES(c, c->input(1).scalar<float>()() > 0,
                errors::InvalidArgument("the gain must be positive"));
    Map(c, c->input(0), c->input(1).scalar<float>()(), 0, Output(c, 0, {size}));
    Output(c, 1, {})->scalar<int>()() = size + c->input(0).NumElements();
  }
};
REGISTER_OP("Spread")
    .Input("x: float")
    .Input("gain: float")
    .Input("size: int32")
    .Output("y: float")
    .Output("total: int32")
    .SetShapeFn([](InferenceContext *c) {
      shape_inference::ShapeHandle shape;
      TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(2, &shape));
      c->set_output(0, shape);
      c->set_output(1, c->Scalar());
      return Status();
    });
KERNELS(Spread, .HostMemory("gain").HostMemory("size").HostMemory("total"));

// Adds to its input's 0 the number of its calls, and 100 for each kernel that has been made.
struct CountOp : Base {
  explicit CountOp(OpKernelConstruction *c) : Base(c) { made++; }
  void Compute(OpKernelContext *c) override {
    Map(c, c->input(0), 0, 100 * made + ++calls, Output(c, 0, c->input(0).shape()));
  }
  static int made;
  int calls = 0;
};
int CountOp::made;
REGISTER_OP("Count")
    .Input("x: float")
    .Output("y: float")
    .SetIsStateful()
    .SetShapeFn(UnchangedShape);
KERNELS(Count);

// Each call's turn among all calls.
struct TurnOp : Base {
  using Base::Base;
  void Compute(OpKernelContext *c) override {
    static std::atomic<int> turns;
    Output(c, 0, {})->scalar<int>()() = turns++;
  }
};
REGISTER_OP("Turn")
    .Input("x: float")
    .Output("turn: int32")
    .SetIsStateful()
    .SetShapeFn(shape_inference::ScalarShape);
KERNELS(Turn, .HostMemory("turn"));

// For the CPU alone, and waits for the thread pool.
struct ShardedOp : Base {
  using Base::Base;
  void Compute(OpKernelContext *c) override {
    auto x = c->input(0).flat<float>();
    auto y = Output(c, 0, c->input(0).shape())->flat<float>();
    y.device(c->eigen_cpu_device()) = x * 2.f;
    auto *pool = c->device()->tensorflow_cpu_worker_threads();
    Shard(pool->num_threads, pool->workers, y.size(), 100000, [&](int64_t from, int64_t to) {
      for (int64_t i = from; i < to; i++) y(i) += 1;
    });
  }
};
REGISTER_OP("Sharded").Input("x: float").Output("y: float").SetShapeFn(UnchangedShape);
REGISTER_KERNEL_BUILDER(Name("Sharded").Device(DEVICE_CPU), ShardedOp);

// Doubles its input. The ops differ in what they promise.
struct DoubleOp : Base {
  using Base::Base;
  void Compute(OpKernelContext *c) override {
    Map(c, c->input(0), 2, 0, Output(c, 0, c->input(0).shape()));
    if (type_string() == "KeepsInput") kept = c->input(0);
    if (type_string() == "KeepsOutput") kept = *c->mutable_output(0);
  }
  Tensor kept;
};
#define DOUBLE(name)         \
  using name##Op = DoubleOp; \
  KERNELS(name);             \
  REGISTER_OP(#name).Input("x: float").Output("y: float")
DOUBLE(Doubled).SetShapeFn(UnchangedShape);
DOUBLE(KeepsInput).SetShapeFn(UnchangedShape);
DOUBLE(KeepsOutput).SetShapeFn(UnchangedShape);
DOUBLE(NoShapeFunction);
DOUBLE(WrongShape).SetShapeFn(shape_inference::ScalarShape);
DOUBLE(SizedByData).SetShapeFn([](InferenceContext *c) {
  c->set_output(0, c->UnknownShapeOfRank(c->Rank(c->input(0))));
  return Status();
});

struct NothingOp : Base {
  using Base::Base;
  void Compute(OpKernelContext *c) override { Output(c, 0, {})->scalar<int>()() = 0; }
};
REGISTER_OP("OfText")
    .Input("x: string")
    .Output("y: int32")
    .SetShapeFn(shape_inference::ScalarShape);
REGISTER_OP("OfResource")
    .Input("x: resource")
    .Output("y: int32")
    .SetShapeFn(shape_inference::ScalarShape);
REGISTER_KERNEL_BUILDER(Name("OfText").Device(DEVICE_CPU), NothingOp);
REGISTER_KERNEL_BUILDER(Name("OfResource").Device(DEVICE_CPU), NothingOp);
