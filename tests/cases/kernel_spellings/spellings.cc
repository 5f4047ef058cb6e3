// One op, y = 2 x + 1 on the default stream, with its kernel written in many ways.
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/numeric_op.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;
using Ctx = OpKernelContext;

void LaunchStep(int n, const float* x, float* y);
void LaunchGraph(int n, const float* x, float* y);

static void Run(Ctx* ctx, decltype(LaunchStep)* launch = LaunchStep) {
  const Tensor& x = ctx->input(0);
  Tensor* y = nullptr;
  OP_REQUIRES_OK(ctx, ctx->allocate_output(0, x.shape(), &y));
  launch(x.NumElements(), x.flat<float>().data(), y->flat<float>().data());
}

struct Aliased : OpKernel {
  using OpKernel::OpKernel;
  void Compute(Ctx* ctx) override { Run(ctx); }
};

#define METHOD(a, b) void a##b(Ctx* ctx) override
class Sealed final : public OpKernel {
 public:
  using OpKernel::OpKernel;

 private:
  METHOD(Com, pute) try { Run(ctx); } catch (...) {
    throw;
  }
};

// Its Compute is in one of TensorFlow's headers.
struct Inherited : UnaryElementWiseOp<float, Inherited> {
  using UnaryElementWiseOp::UnaryElementWiseOp;
  void Operate(Ctx*, const Tensor& x, Tensor* y) {
    LaunchStep(x.NumElements(), x.flat<float>().data(), y->flat<float>().data());
  }
};

// OpKernel is not its first base, and it has a virtual base and virtual functions of its own.
struct Shared {
  virtual ~Shared() = default;
  int mark = 7;
};
struct Launcher : virtual Shared {
  virtual void Launch(Ctx* ctx) = 0;
};
struct Middle : Launcher, OpKernel {
  using OpKernel::OpKernel;
  void Compute(Ctx* ctx) override {
    auto* self = dynamic_cast<const Middle*>(&ctx->op_kernel());
    OP_REQUIRES(ctx, self == this && mark == 7, errors::Internal("not the same kernel"));
    Launch(ctx);
  }
};
struct Mixed : Middle {
  using Middle::Middle;
  void Launch(Ctx* ctx) override { Run(ctx); }
};

// OpKernel is its first base, so the guard's table must hold the rest as well.
struct Extensible : OpKernel, virtual Shared {
  using OpKernel::OpKernel;
  virtual void Launch(Ctx* ctx) = 0;
  void Compute(Ctx* ctx) override {
    if (mark == 7) Launch(ctx);
  }
};
struct Extended : Extensible {
  using Extensible::Extensible;
  void Launch(Ctx* ctx) override { Run(ctx); }
};

struct Later : AsyncOpKernel {
  using AsyncOpKernel::AsyncOpKernel;
  void ComputeAsync(Ctx* ctx, const std::function<void()> done) override {
    Run(ctx);
    done();
  }
};

struct Graphed : OpKernel {
  using OpKernel::OpKernel;
  void Compute(Ctx* ctx) override { Run(ctx, LaunchGraph); }
};

#define STEP_OP(name) \
  REGISTER_OP(name).Input("x: float").Output("y: float").SetShapeFn(shape_inference::UnchangedShape)
#define STEP_KERNEL(name, Kernel) \
  STEP_OP(name);                  \
  REGISTER_KERNEL_BUILDER(Name(name).Device(DEVICE_GPU), Kernel)
STEP_KERNEL("SpeltAliased", Aliased);
STEP_KERNEL("SpeltSealed", Sealed);
STEP_KERNEL("SpeltInherited", Inherited);
STEP_KERNEL("SpeltMixed", Mixed);
STEP_KERNEL("SpeltExtended", Extended);
STEP_KERNEL("SpeltLater", Later);
STEP_KERNEL("SpeltGraphed", Graphed);

// A factory of the op's own, with no macro.
struct Factory : kernel_factory::OpKernelFactory {
  OpKernel* Create(OpKernelConstruction* construction) override {
    return new Aliased(construction);
  }
};
STEP_OP("SpeltFactory");
static kernel_factory::OpKernelRegistrar registrar(
    KernelDefBuilder("SpeltFactory").Device(DEVICE_GPU).Build(), "Factory",
    std::make_unique<Factory>());
