#include "ops/compile/variant.h"

static SCHEMA_DEFINE(ToolIdentities, FIELD_CHOICE(ToolIdentities, family, CompilerFamily),
                     FIELD_TEXT(ToolIdentities, compiler), FIELD_TEXT(ToolIdentities, cuda),
                     FIELD_TEXT(ToolIdentities, nvrtc), FIELD_TEXT(ToolIdentities, nvcc));

static SCHEMA_DEFINE(Fences, FIELD_FLAG(Fences, guarded), FIELD_FLAG(Fences, exposed),
                     FIELD_FLAG(Fences, whole), FIELD_STRINGS(Fences, elsewhere));

SCHEMA_DEFINE(DeviceCode, FIELD_NUMBER(DeviceCode, release), FIELD_STRINGS(DeviceCode, archs));

static SCHEMA_DEFINE(CudaLibraries, FIELD_STRINGS(CudaLibraries, names),
                     FIELD_STRINGS(CudaLibraries, folders), FIELD_NUMBER(CudaLibraries, at));

SCHEMA_DEFINE(Variant, FIELD_TEXT(Variant, id), FIELD_STRUCT(Variant, blobs, Blobs),
              FIELD_STRUCT(Variant, tools, ToolIdentities),
              FIELD_CHOICE(Variant, device_compiler, DeviceTool), FIELD_STRINGS(Variant, archs),
              FIELD_STRINGS(Variant, serves), FIELD_LIST(Variant, code, DeviceCode),
              FIELD_STRUCT(Variant, cuda_libraries, CudaLibraries),
              FIELD_FLAG(Variant, reads_users_files), FIELD_STRUCT(Variant, fences, Fences),
              FIELD_STRUCT(Variant, registered, Registered), FIELD_STRINGS(Variant, notes),
              FIELD_MAP(Variant, ingredients), FIELD_MAP(Variant, found),
              FIELD_TEXT(Variant, history), FIELD_TEXT(Variant, verified));

GPtrArray *variants_take(json_t *stored) {
  GPtrArray *variants = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free);
  for (size_t i = 0; i < json_array_size(stored); i++)
    g_ptr_array_add(variants, schema_read(&kVariant, json_array_get(stored, i)));
  json_decref(stored);
  return variants;
}
