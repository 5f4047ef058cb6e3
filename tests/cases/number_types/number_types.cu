// The number types and the library that kernels use: std:: maths and limits, half, bfloat16,
// complex, tensor maps as parameters, and TensorFlow's GPU helpers.
#define EIGEN_USE_GPU
#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>
#include "tensorflow/core/framework/bounds_check.h"
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"

namespace tensorflow {

// Each functor turns one element into kColumns numbers.
template <typename T>
struct StandardMaths {
  static constexpr int kColumns = 12;
  EIGEN_DEVICE_FUNC void operator()(T x, T* out) const {
    using Limits = std::numeric_limits<T>;
    std::array<T, 2> ends = {{x, T(0.25)}};
    out[0] = std::exp(-std::abs(x)) + std::log1p(x * x);
    // A float to an integer power is a double, so the digits that a float lacks remain.
    out[1] = std::pow(float(x), 2) - double(float(x) * float(x));
    out[2] = pow(float(x), 2) - double(float(x) * float(x));
    out[3] = std::atan2(x, 2) / M_PI;
    out[4] = std::max(ends[0], ends[1]) - std::min({x, T(0), -x});
    out[5] = max(x, T(-0.5)) + min(int(x * 4), 1);
    out[6] = std::floor(x) + std::round(x * 3) + sqrt(9);
    out[7] = x > 0 ? Limits::infinity() : Limits::lowest();
    out[8] = x > 0 ? Limits::quiet_NaN() : Limits::epsilon();
    out[9] = std::isnan(std::sqrt(x)) + 2 * std::signbit(x) + 4 * std::isinf(x * INFINITY);
    out[10] = x > 0 ? FLT_MAX : FLT_MIN;
    out[11] = std::is_same<T, double>::value ? std::numeric_limits<int64>::max() >> 40 : INT_MIN;
  }
};

template <typename T>
struct NarrowMaths {
  static constexpr int kColumns = 8;
  EIGEN_DEVICE_FUNC void operator()(T x, T* out) const {
    out[0] = T(float(x) * 1.2345f);
    out[1] = (x + T(100)) - T(100);  // rounds in between
    out[2] = x / T(3);
    out[3] = -x < T(0.5f) ? x : T(2);
    out[4] = Eigen::numext::maxi(x, T(0));
    out[5] = Eigen::NumTraits<T>::lowest();
    out[6] = Eigen::numext::exp(x);
    out[7] = sqrt(abs(x));
  }
};

template <typename T>
struct ComplexMaths {
  static constexpr int kColumns = 6;
  EIGEN_DEVICE_FUNC void operator()(T z, T* out) const {
    const T w(0.5, -2);
    out[0] = z * w + z;
    out[1] = w / z;
    out[2] = std::exp(z);
    out[3] = std::sqrt(z);
    out[4] = T(std::abs(z), std::arg(z));
    out[5] = std::conj(z) - std::log(z);
  }
};

template <typename Functor, typename T>
__global__ void TabulateKernel(Functor functor, int count, const T* x, T* table) {
  GPU_1D_KERNEL_LOOP(i, count) functor(ldg(x + i), table + i * Functor::kColumns);
}

template <template <typename> class Functor, typename T>
class TabulateOp : public OpKernel {
 public:
  explicit TabulateOp(OpKernelConstruction* ctx) : OpKernel(ctx) {}

  void Compute(OpKernelContext* ctx) override {
    const Tensor& x = ctx->input(0);
    const int count = x.NumElements(), columns = Functor<T>::kColumns;
    Tensor* table = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, TensorShape({count, columns}), &table));
    const Eigen::GpuDevice& d = ctx->eigen_device<Eigen::GpuDevice>();
    GpuLaunchConfig config = GetGpuLaunchConfig(count, d);
    OP_REQUIRES_OK(ctx, GpuLaunchKernel(TabulateKernel<Functor<T>, T>, config.block_count,
                                        config.thread_per_block, 0, d.stream(), Functor<T>(), count,
                                        x.flat<T>().data(), table->flat<T>().data()));
  }
};

// sums[rows[i], k] += gain * x[i, j, k], for the rows that exist.
template <typename T>
__global__ void ScatterRowsKernel(typename TTypes<T, 3>::ConstTensor x, TTypes<int64>::ConstVec rows,
                                  typename TTypes<T>::ConstScalar gain, typename TTypes<T>::Matrix sums) {
  for (int at : GpuGridRangeX<int>(x.size())) {
    const int k = at % x.dimension(2), j = at / x.dimension(2) % x.dimension(1);
    const int i = at / (x.dimensions()[1] * x.dimensions()[2]);
    if (FastBoundsCheck(rows(i), sums.dimension(0))) GpuAtomicAdd(&sums(rows(i), k), gain() * x(i, j, k));
  }
}

template <typename T>
class ScatterRowsOp : public OpKernel {
 public:
  explicit ScatterRowsOp(OpKernelConstruction* ctx) : OpKernel(ctx) {}

  void Compute(OpKernelContext* ctx) override {
    const Tensor& x = ctx->input(0);
    Tensor* sums = nullptr;
    OP_REQUIRES_OK(ctx, ctx->allocate_output(0, TensorShape({4, x.dim_size(2)}), &sums));
    cudaStream_t stream = ctx->eigen_device<Eigen::GpuDevice>().stream();
    SetZero<<<2, 32, 0, stream>>>(sums->NumElements(), sums->flat<T>().data());
    ScatterRowsKernel<T><<<3, 64, 0, stream>>>(x.tensor<T, 3>(), ctx->input(1).vec<int64>(),
                                              ctx->input(2).scalar<T>(), sums->matrix<T>());
  }
};

REGISTER_OP("TabulateMaths")
    .Input("x: T")
    .Output("table: T")
    .Attr("T: {float, double, half, bfloat16, complex64, complex128}")
    .SetShapeFn(shape_inference::UnknownShape);
REGISTER_OP("ScatterRows")
    .Input("x: T")
    .Input("rows: int64")
    .Input("gain: T")
    .Output("sums: T")
    .Attr("T: {float, half}")
    .SetShapeFn(shape_inference::UnknownShape);

#define REGISTER(name, T, ...) \
  REGISTER_KERNEL_BUILDER(Name(name).Device(DEVICE_GPU).TypeConstraint<T>("T"), __VA_ARGS__)
REGISTER("TabulateMaths", float, TabulateOp<StandardMaths, float>);
REGISTER("TabulateMaths", double, TabulateOp<StandardMaths, double>);
REGISTER("TabulateMaths", Eigen::half, TabulateOp<NarrowMaths, Eigen::half>);
REGISTER("TabulateMaths", bfloat16, TabulateOp<NarrowMaths, bfloat16>);
REGISTER("TabulateMaths", complex64, TabulateOp<ComplexMaths, complex64>);
REGISTER("TabulateMaths", complex128, TabulateOp<ComplexMaths, complex128>);
REGISTER("ScatterRows", float, ScatterRowsOp<float>);
REGISTER("ScatterRows", Eigen::half, ScatterRowsOp<Eigen::half>);

}  // namespace tensorflow
