// What scripts and CMake ask of nvcc before they use it, answered on a machine that has none.
#include "base/files.h"
#include "ops/shim/shim_private.h"

// CMake gives nvcc -v this in place of a file, to learn where the toolkit is.
#define CMAKE_TOOLKIT_QUESTION "__cmake_determine_cuda"
// CMake searches the programs made of these for strings. They have no device code.
#define CMAKE_PROBES "CMakeCUDACompilerId.cu CMakeCUDACompilerABI.cu"
#define RUNTIME_LIBRARIES "-lcudadevrt -lcudart_static -lrt -lpthread -ldl"

static gboolean is_cmake_probe(const CompilerCall *call) {
  return call->sources->len == 1 && words_have(CMAKE_PROBES, path_name(call->sources->pdata[0]));
}

gboolean nvcc_answers_has(const CompilerCall *call) {
  return call->mode > CALL_OTHER || is_cmake_probe(call) ||
         strings_has(call->inputs, CMAKE_TOOLKIT_QUESTION);
}

// The lines that nvcc -v starts with, and those of its steps that CMake reads. The program of the
// last one links every target whose language is CUDA, so it is a shim.
static void describe_toolkit(GString *out, const char *top, const DeviceCompiler *nvrtc) {
  g_string_append_printf(out, "#$ TOP=%s\n", top);
  g_string_append_printf(out, "#$ NVVMIR_LIBRARY_DIR=%s/nvvm/libdevice\n", top);
  g_string_append_printf(out, "#$ PATH=%s/bin\n", top);
  g_string_append_printf(out, "#$ INCLUDES=\"-I%s/include\"\n", top);
  g_string_append_printf(out, "#$ LIBRARIES=\"-L%s/lib64\"\n", top);
  if (nvrtc->archs->len)
    g_string_append_printf(out, "#$ nvrtc -arch compute_%d\n", g_array_index(nvrtc->archs, int, 0));
  g_string_append_printf(out, "#$ \"%s/bin/g++\" \"-L%s/lib64\" " RUNTIME_LIBRARIES "\n", top, top);
}

// Has the host compiler take the probe, with nvcc's macros.
static gboolean pass_probe(const Shim *shim, const char *top, const DeviceCompiler *nvrtc,
                           GError **error) {
  const CompilerCall *call = shim->call;
  Strings *command = shim->reply->command;
  g_autoptr(json_t) files =
      wire_object("probe.h", "#include <cuda_runtime.h>\n#define __CUDACC__ 1\n", NULL);
  g_autofree char *folder = storage_folder(shim->caller->storage, files, error);
  if (!folder) return FALSE;
  real_compiler_add_host(shim, command);
  strings_printf(command, "-I%s/include", top);
  strings_printf(command, "-I%s", folder);
  strings_push(command, "-include", "probe.h", "-D__NVCC__", "-D__CUDACC_VER_BUILD__=0", NULL);
  strings_printf(command, "-D__CUDACC_VER_MAJOR__=%d", nvrtc->major);
  strings_printf(command, "-D__CUDACC_VER_MINOR__=%d", nvrtc->minor);
  if (call->mode == CALL_COMPILE) strings_push(command, "-v", "-c", "-fPIC", NULL);
  strings_push(command, "-x", "c++", call->sources->pdata[0], NULL);
  if (call->output) strings_push(command, "-o", call->output, NULL);
  return TRUE;
}

ShimOutcome nvcc_answers_serve(const Shim *shim, GError **error) {
  const CompilerCall *call = shim->call;
  GString *out = shim->reply->out;
  const DeviceCompiler *nvrtc = environment_device_compiler(shim->environment, DEVICE_NVRTC, error);
  if (!nvrtc) return SHIM_FAILED;
  if (call->mode == CALL_VERSION) {
    // Scripts read the release from this text, and CMake the vendor, so it has nvcc's form.
    g_string_append_printf(out,
                           "nvcc: NVIDIA (R) Cuda compiler driver, replaced by opkiln's shim and "
                           "NVRTC\nCuda compilation tools, release %d.%d, V%d.%d.0\n",
                           nvrtc->major, nvrtc->minor, nvrtc->major, nvrtc->minor);
    return SHIM_DONE;
  }
  if (call->mode > CALL_OTHER) {
    for (guint i = 0; i < nvrtc->archs->len; i++)
      g_string_append_printf(out, "%s_%d\n", call->mode == CALL_LIST_ARCHS ? "compute" : "sm",
                             g_array_index(nvrtc->archs, int, i));
    return SHIM_DONE;
  }
  if (!environment_cuda(shim->environment, error)) return SHIM_FAILED;
  g_autofree char *top = real_compiler_toolkit(shim);
  if (!top) {
    fault_set(error, FAULT_USAGE, "Configure with: opkiln run -- cmake ...",
              "CMake can set up the nvcc shim only under `opkiln run`");
    return SHIM_FAILED;
  }
  describe_toolkit(out, top, nvrtc);
  if (!is_cmake_probe(call)) return SHIM_DONE;
  return pass_probe(shim, top, nvrtc, error) ? SHIM_PASS : SHIM_FAILED;
}
