// Receives XLA's custom call. See xla.h. It uses XLA's C interface, since the wheels before
// TensorFlow 2.19 lack the header of the C++ one.
#include "xla.h"
#include "xla/ffi/api/c_api.h"

namespace xla::ffi {
const XLA_FFI_Api *GetXlaFfiApi();
}

namespace opkiln {
namespace {

Few<void *> addresses(void **buffers, int64_t count) {
  Few<void *> found;
  for (int64_t i = 0; i < count; i++)
    found.push_back(static_cast<XLA_FFI_Buffer *>(buffers[i])->data);
  return found;
}

// XLA first calls a handler only to ask for its version.
bool answer_version(XLA_FFI_CallFrame *call) {
  if (!call->extension_start || call->extension_start->type != XLA_FFI_Extension_Metadata)
    return false;
  XLA_FFI_Metadata *metadata =
      reinterpret_cast<XLA_FFI_Metadata_Extension *>(call->extension_start)->metadata;
  const size_t size = metadata->struct_size;
  *metadata = {size,
               {XLA_FFI_Api_Version_STRUCT_SIZE, nullptr, XLA_FFI_API_MAJOR, XLA_FFI_API_MINOR}};
  return true;
}

template <bool kOnGpu>
XLA_FFI_Error *handle(XLA_FFI_CallFrame *call) {
  if (answer_version(call)) return nullptr;
  XLA_FFI_Stream_Get_Args stream{XLA_FFI_Stream_Get_Args_STRUCT_SIZE, nullptr, call->ctx, nullptr};
  if (XLA_FFI_Error *error = kOnGpu ? call->api->XLA_FFI_Stream_Get(&stream) : nullptr)
    return error;
  const auto *site = static_cast<const XLA_FFI_Scalar *>(call->attrs.attrs[0]);
  absl::Status status = call_site(*static_cast<const int64_t *>(site->value), stream.stream,
                                  addresses(call->args.args, call->args.size),
                                  addresses(call->rets.rets, call->rets.size));
  if (status.ok()) return nullptr;
  const std::string message(status.message());
  XLA_FFI_Error_Create_Args error{XLA_FFI_Error_Create_Args_STRUCT_SIZE, nullptr, message.c_str(),
                                  static_cast<XLA_FFI_Error_Code>(status.raw_code())};
  return call->api->XLA_FFI_Error_Create(&error);
}

bool add_handler(absl::string_view platform, XLA_FFI_Handler *handler) {
  XLA_FFI_Handler_Register_Args registration{XLA_FFI_Handler_Register_Args_STRUCT_SIZE};
  registration.name = {OPKILN_CALL_TARGET, sizeof OPKILN_CALL_TARGET - 1};
  registration.platform = {platform.data(), platform.size()};
  registration.bundle.execute = handler;
  return !xla::ffi::GetXlaFfiApi()->XLA_FFI_Handler_Register(&registration);
}

}  // namespace
}  // namespace opkiln

// Called once. Returns whether XLA took the handlers.
extern "C" int opkiln_xla_add_handlers() {
  using namespace opkiln;
  return add_handler("Host", handle<false>) && add_handler("CUDA", handle<true>);
}
