#include "ops/tensorflow/symbols.h"

#include "base/pattern.h"

#define NEW_ABI "St7__cxx11|B5cxx11"
// The old std::string is `Ss`. The others return a string, so the new ABI would have tagged them.
#define OLD_ABI "E(R?K?|P)Ss|^_ZNK?(10tensorflow|3tsl).*(9NewString|11type_string|11DebugString)Ev$"

gboolean tensorflow_may_define(const char *symbol) {
  return strstr(symbol, "tensorflow") || strstr(symbol, "3tsl") || strstr(symbol, "4absl") ||
         strstr(symbol, "3xla") || strstr(symbol, "stream_executor") || strstr(symbol, "6google") ||
         words_have("TF_* descriptor_table_*", symbol);
}

gboolean tensorflow_is_in_namespace(const char *symbol) {
  return g_str_has_prefix(symbol, "_ZN10tensorflow");
}

gboolean tensorflow_is_bundled_symbol(const char *symbol) {
  return pattern_found("^_Z(T[VIS])?NK?(4absl|3tsl|3xla|15stream_executor|6google8protobuf)|^TF_",
                       symbol);
}

gboolean tensorflow_is_reserved_name(const char *name) {
  return pattern_found(
      "^tensorflow::(internal::(Log|Check|MakeCheck)|Status::|(errors|strings|port|register_op|"
      "kernel_factory|shape_inference)::)",
      name);
}

int tensorflow_symbol_abi(const char *symbol) {
  if (!pattern_found("^_ZNK?(10tensorflow|3tsl|4absl|6google)", symbol)) return -1;
  if (pattern_found(NEW_ABI, symbol)) return 1;
  return pattern_found(OLD_ABI, symbol) ? 0 : -1;
}

char *tensorflow_abseil_release(const char *symbol) {
  g_auto(GStrv) tag = pattern_match("4absl\\d+(lts_[0-9_]{8})", symbol);
  return tag ? g_strdup(tag[1]) : NULL;
}

const char *tensorflow_lasting_registration(const char *symbol) {
  static const struct {
    const char *pattern, *what;
  } kKinds[] = {
      {"17OpKernelRegistrar|^_ZNK?10tensorflow10OpRegistry|RegisteredK|KernelsRegistered|"
       "^TF_RegisterOpDefinition",
       NULL},
      {"14XlaOpRegistrar", "an XLA kernel"},
      {"^TF_RegisterKernelBuilder", "a kernel through the C API"},
      {"8gradient10RegisterOp|14GradOpRegistry", "a gradient in C++"},
      {"11ResourceMgr8DoCreate", "a resource"},
      {"22UnaryVariantOpRegistry", "a variant type"},
      {"^_ZNK?(10tensorflow|3tsl|3xla|4absl)\\w*Regist", "more than ops and kernels"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kKinds); i++)
    if (pattern_found(kKinds[i].pattern, symbol)) return kKinds[i].what;
  return NULL;
}

gboolean tensorflow_is_gpu_expression(const char *symbol) {
  return g_str_has_prefix(symbol, "_ZN5Eigen8internal") && strstr(symbol, "9GpuDevice");
}

gboolean tensorflow_is_soname(const char *name) {
  return words_have("libtensorflow_* libabsl_*", name) || strstr(name, "_pywrap_tensorflow");
}
