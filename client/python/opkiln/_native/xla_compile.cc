// Gives an op a kernel for XLA's compiler, which emits a call to its own kernel. See xla.h.
#include "access.h"
#include "tensorflow/compiler/tf2xla/shape_util.h"
#include "tensorflow/compiler/tf2xla/type_util.h"
#include "tensorflow/compiler/tf2xla/xla_op_kernel.h"
#include "tensorflow/compiler/tf2xla/xla_op_registry.h"
#include "tensorflow/core/framework/kernel_def_builder.h"
#include "tensorflow/core/framework/memory_types.h"
#include "tensorflow/core/framework/resource_mgr.h"
#include "tensorflow/core/framework/shape_inference.h"
#include "tensorflow/core/public/version.h"
#include "xla.h"
#include "xla/primitive_util.h"
#include "xla/shape_util.h"

namespace opkiln {
namespace {

using tf::XlaOpKernelContext;

// The result that the next stateful op of a function's body takes. XLA orders calls by data alone.
struct Order : tf::ResourceBase {
  std::string DebugString() const override { return "opkiln's order of stateful ops"; }
  std::optional<xla::XlaOp> last;
};

// Whether TensorFlow and XLA store a tensor of it as the same bytes.
bool is_plain(tf::DataType type) {
  xla::PrimitiveType xla_type;
  return !tf::IsRefType(type) && tf::DataTypeCanUseMemcpy(type) &&
         tf::DataTypeToPrimitiveType(type, &xla_type).ok() &&
         !xla::primitive_util::IsSubByteNonPredType(xla_type);
}

class Bridge : public tf::XlaOpKernel {
 public:
  explicit Bridge(tf::OpKernelConstruction *construction)
      : XlaOpKernel(construction),
        for_gpu_(construction->device_type() == tf::DeviceType(tf::DEVICE_GPU_XLA_JIT)) {}

  void Compile(XlaOpKernelContext *op) override {
    const tf::OpRegistrationData *registered = tf::OpRegistry::Global()->LookUp(type_string());
    auto site = std::make_unique<Site>();
    site->node = def();
    OP_REQUIRES_OK(op, describe_arguments(op, site.get()));
    OP_REQUIRES_OK(op, choose_kernel(op, site.get()));
    OP_REQUIRES_OK(op, infer_shapes(op, *registered, site.get()));
    OP_REQUIRES_OK(op,
                   emit(op, std::move(site), registered->op_def.is_stateful() || !num_outputs()));
  }

 private:
  // With this code, and no other, TensorFlow's automatic clustering goes on without XLA.
  template <class... Words>
  absl::Status unfit(const Words &...why) const {
    return absl::UnimplementedError(
        absl::StrCat("opkiln: ", type_string(), " cannot run under XLA, since ", why...,
                     ". Call it outside XLA, or pass jit_compile=False"));
  }

  absl::Status describe_arguments(XlaOpKernelContext *op, Site *site) {
    for (const tf::DataTypeVector *types : {&input_types(), &output_types()}) {
      for (tf::DataType type : *types)
        if (!is_plain(type))
          return unfit("it takes or gives a tensor of type ", tf::DataTypeString(type));
    }
    for (const auto &attribute : def().attr()) {
      if (attribute.second.has_func() || attribute.second.list().func_size())
        return unfit("its attribute ", attribute.first, " is a function");
    }
    for (int i = 0; i < num_inputs(); i++) {
      TF_ASSIGN_OR_RETURN(xla::Shape shape, op->InputXlaShape(i));
      if (!shape.is_static()) return unfit("the shape of its input ", i, " depends on data");
      site->inputs.push_back({input_type(i), tf::TensorShape(shape.dimensions())});
    }
    for (int i = 0; i < num_outputs(); i++) site->outputs.push_back({output_type(i)});
    return absl::OkStatus();
  }

  absl::Status choose_kernel(XlaOpKernelContext *op, Site *site) {
    const tf::DeviceType gpu(tf::DEVICE_GPU), cpu(tf::DEVICE_CPU);
    site->gpu_kernel = for_gpu_ && tf::KernelDefAvailable(gpu, def());
    if (!site->gpu_kernel && !tf::KernelDefAvailable(cpu, def()))
      return unfit("it has no ", for_gpu_ ? "" : "CPU ", "kernel for these types");
    if (!for_gpu_) return absl::OkStatus();
    tf::MemoryTypeVector inputs(num_inputs(), tf::HOST_MEMORY),
        outputs(num_outputs(), tf::HOST_MEMORY);
    if (site->gpu_kernel)
      TF_RETURN_IF_ERROR(
          tf::MemoryTypesForNode(tf::OpRegistry::Global(), gpu, def(), &inputs, &outputs));
    for (int i = 0; i < num_outputs(); i++)
      site->outputs[i].on_host = outputs[i] == tf::HOST_MEMORY;
    for (int i = 0; i < num_inputs(); i++) {
      site->inputs[i].on_host = inputs[i] == tf::HOST_MEMORY;
      if (site->gpu_kernel && site->inputs[i].on_host) site->inputs[i].constant = value_of(op, i);
    }
    return absl::OkStatus();
  }

  static std::optional<tf::Tensor> value_of(XlaOpKernelContext *op, int input) {
    absl::StatusOr<tf::Tensor> value = op->ConstantInputTensor(input);
    return value.ok() ? std::optional(*value) : std::nullopt;
  }

  // As TensorFlow does, it runs the shape function again once it has the values that this asked
  // for.
  absl::Status infer_shapes(XlaOpKernelContext *op, const tf::OpRegistrationData &registered,
                            Site *site) {
    if (!num_outputs()) return absl::OkStatus();
    if (!registered.shape_inference_fn) return unfit("it has no shape function");
    std::vector<tf::PartialTensorShape> shapes;
    for (const Argument &input : site->inputs) shapes.push_back(input.shape);
    std::vector<const tf::Tensor *> given(num_inputs());
    tf::shape_inference::InferenceContext inference(TF_GRAPH_DEF_VERSION, def(), registered.op_def,
                                                    shapes, given, {}, {});
    TF_RETURN_IF_ERROR(inference.construction_status());
    std::map<int, std::optional<tf::Tensor>> values;
    for (size_t known = -1; known != values.size();) {
      known = values.size();
      TF_RETURN_IF_ERROR(inference.Run(registered.shape_inference_fn));
      for (int i = 0; i < num_inputs(); i++) {
        bool asked = inference.requested_input_tensor(i) ||
                     inference.requested_input_tensor_as_partial_shape(i);
        if (!asked || values.count(i)) continue;
        values[i] = value_of(op, i);
        if (values[i]) given[i] = &*values[i];
      }
      inference.set_input_tensors(given);
    }
    for (int i = 0; i < num_outputs(); i++) {
      tf::shape_inference::ShapeHandle shape = inference.output(i);
      if (!inference.FullyDefined(shape)) {
        for (const auto &[input, value] : values)
          if (!value)
            return unfit("the shape of its output ", i, " depends on the data of its input ",
                         input);
        return unfit("its shape function gives output ", i, " the shape ",
                     inference.DebugString(shape), ", so that is unknown or depends on data");
      }
      for (int axis = 0; axis < inference.Rank(shape); axis++)
        TF_RETURN_IF_ERROR(
            site->outputs[i].shape.AddDimWithStatus(inference.Value(inference.Dim(shape, axis))));
    }
    return absl::OkStatus();
  }

  // In row-major order, as TensorFlow has its tensors.
  static absl::Status add_shape(const Argument &argument, std::vector<xla::Shape> *shapes) {
    return tf::TensorShapeToXLAShape(argument.type, argument.shape, &shapes->emplace_back());
  }

  absl::Status emit(XlaOpKernelContext *op, std::unique_ptr<Site> site, bool stateful) {
    std::vector<xla::XlaOp> operands;
    std::vector<xla::Shape> operand_shapes, result_shapes;
    for (int i = 0; i < num_inputs(); i++) {
      if (site->inputs[i].constant) continue;
      operands.push_back(op->Input(i));
      TF_RETURN_IF_ERROR(add_shape(site->inputs[i], &operand_shapes));
    }
    for (const Argument &output : site->outputs)
      TF_RETURN_IF_ERROR(add_shape(output, &result_shapes));

    tf::OpKernelContext *body = op->op_kernel_context();
    Order *order = nullptr;
    TF_RETURN_IF_ERROR(body->step_container()->LookupOrCreate<Order>(
        body->resource_manager(), "opkiln order", &order, [](Order **made) {
          *made = new Order;
          return absl::OkStatus();
        }));
    tf::core::ScopedUnref unref(order);
    if (stateful) TF_RETURN_IF_ERROR(add_shape({tf::DT_UINT8}, &result_shapes));
    if (stateful && order->last) {
      operands.push_back(*order->last);
      operand_shapes.push_back(result_shapes.back());
    }

    xla::XlaOp results = xla::CustomCallWithLayout(
        op->builder(), OPKILN_CALL_TARGET, operands, xla::ShapeUtil::MakeTupleShape(result_shapes),
        operand_shapes, absl::StrCat("{site = ", add_site(std::move(site)), " : i64}"), stateful,
        {}, nullptr, xla::SCHEDULE_NONE, xla::API_VERSION_TYPED_FFI);
    for (int i = 0; i < num_outputs(); i++) op->SetOutput(i, xla::GetTupleElement(results, i));
    if (stateful) order->last = xla::GetTupleElement(results, num_outputs());
    return absl::OkStatus();
  }

  bool for_gpu_;
};

OPKILN_ACCESS(xla_registry, &tf::XlaOpRegistry::Instance);
OPKILN_ACCESS(xla_registry_mutex, &tf::XlaOpRegistry::mutex_);
OPKILN_ACCESS(xla_ops, &tf::XlaOpRegistry::ops_);

// TensorFlow reads REGISTER_XLA_OP once, when its first op runs, and so misses a later library's.
void add_own_kernels(const char *name, const char *device) {
  const tf::KernelList present = tf::GetRegisteredKernelsForOp(name);
  for (const tf::KernelDef &kernel : present.kernel())
    if (kernel.device_type() == device) return;
  tf::XlaOpRegistry &registry = xla_registry()();
  tf::mutex_lock lock(registry.*xla_registry_mutex());
  const auto &ops = registry.*xla_ops();
  auto found = ops.find(name);
  if (found == ops.end()) return;
  for (const auto &own : found->second) {
    if (own->has_device_allowlist && !own->device_allowlist.count(device)) continue;
    tf::KernelDefBuilder definition(name);
    definition.Device(device).Label(own->label.c_str()).Priority(own->has_device_allowlist);
    for (const auto &[attribute, types] : own->type_constraints)
      definition.TypeConstraint(attribute.c_str(), std::vector(types.begin(), types.end()));
    tf::kernel_factory::OpKernelRegistrar(definition.Build(), "XlaJitOp", own->factory);
  }
}

}  // namespace
}  // namespace opkiln

// Called once for each op. Where the op's own XLA kernel applies, that has the higher priority.
extern "C" void opkiln_xla_add_op(const char *name) {
  using namespace opkiln;
  tf::XlaOpRegistry::RegisterCompilationKernels();
  for (const char *device : {tf::DEVICE_CPU_XLA_JIT, tf::DEVICE_GPU_XLA_JIT}) {
    add_own_kernels(name, device);
    tf::kernel_factory::OpKernelRegistrar(
        tf::KernelDefBuilder(name).Device(device).Priority(-1).Build(), "opkiln's bridge",
        [](tf::OpKernelConstruction *construction) -> tf::OpKernel * {
          return new Bridge(construction);
        });
  }
}
