#include "ops/tensorflow/environment.h"

#include "ops/tensorflow/python.h"

// A part is NULL until it is found.
struct Environment {
  const Caller *caller;
  GRecMutex lock;  // guards all below
  Python *python;
  TensorFlow *tensorflow;
  Gpus *gpus;
  Compiler *compilers[FAMILY_CLANG + 1];
  CudaSearch *cuda_search;
  Cuda *cuda;
  DeviceCompiler *device_compilers[DEVICE_NVCC + 1];
  Rejections rejections;
};

#define HOLD_LOCK(environment) \
  g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&(environment)->lock)

Environment *environment_new(const Caller *caller) {
  Environment *environment = g_new0(Environment, 1);
  environment->caller = caller;
  g_rec_mutex_init(&environment->lock);
  return environment;
}

void environment_free(Environment *environment) {
  g_rec_mutex_clear(&environment->lock);
  python_free(environment->python);
  tensorflow_free(environment->tensorflow);
  gpus_free(environment->gpus);
  cuda_search_free(environment->cuda_search);
  cuda_free(environment->cuda);
  g_clear_pointer(&environment->rejections.cuda, g_ptr_array_unref);
  for (CompilerFamily family = FAMILY_ANY; family <= FAMILY_CLANG; family++) {
    compiler_free(environment->compilers[family]);
    g_clear_pointer(&environment->rejections.compilers[family], g_ptr_array_unref);
  }
  for (DeviceTool tool = DEVICE_NVRTC; tool <= DEVICE_NVCC; tool++) {
    device_compiler_free(environment->device_compilers[tool]);
    g_clear_pointer(&environment->rejections.device_compilers[tool], g_ptr_array_unref);
  }
  g_free(environment);
}

static Strings *start_afresh(Strings **list) {
  g_clear_pointer(list, g_ptr_array_unref);
  *list = strings_new();
  return *list;
}

const Python *environment_python(Environment *environment, GError **error) {
  HOLD_LOCK(environment);
  if (!environment->python) environment->python = python_locate(environment->caller, error);
  return environment->python;
}

const TensorFlow *environment_tensorflow(Environment *environment, GError **error) {
  HOLD_LOCK(environment);
  const Python *python = environment_python(environment, error);
  if (python && !environment->tensorflow)
    environment->tensorflow = tensorflow_find(environment->caller, python, error);
  return environment->tensorflow;
}

const Gpus *environment_gpus(Environment *environment, GError **error) {
  HOLD_LOCK(environment);
  if (!environment->gpus) environment->gpus = gpus_find(environment->caller, error);
  return environment->gpus;
}

const Compiler *environment_compiler(Environment *environment, CompilerFamily family,
                                     GError **error) {
  HOLD_LOCK(environment);
  if (!environment->compilers[family]) {
    Strings *rejected = start_afresh(&environment->rejections.compilers[family]);
    environment->compilers[family] = compiler_find(environment->caller, family, rejected, error);
  }
  return environment->compilers[family];
}

static const CudaSearch *cuda_search(Environment *environment, GError **error) {
  const TensorFlow *tensorflow = environment_tensorflow(environment, error);
  if (tensorflow && !environment->cuda_search) {
    g_autofree char *bundled = g_build_filename(tensorflow->include, TENSORFLOW_CUDA_FOLDER, NULL);
    environment->cuda_search =
        cuda_search_for(environment->caller, environment->python, bundled, tensorflow->cuda_major);
  }
  return environment->cuda_search;
}

const Cuda *environment_cuda(Environment *environment, GError **error) {
  HOLD_LOCK(environment);
  const CudaSearch *search = cuda_search(environment, error);
  if (search && !environment->cuda) {
    Strings *rejected = start_afresh(&environment->rejections.cuda);
    environment->cuda = cuda_find(environment->caller, search, rejected, error);
  }
  return environment->cuda;
}

const DeviceCompiler *environment_device_compiler(Environment *environment, DeviceTool tool,
                                                  GError **error) {
  HOLD_LOCK(environment);
  const CudaSearch *search = cuda_search(environment, error);
  if (!search) return NULL;
  const Gpus *gpus = environment_gpus(environment, error);
  if (gpus && !environment->device_compilers[tool]) {
    Strings *rejected = start_afresh(&environment->rejections.device_compilers[tool]);
    environment->device_compilers[tool] =
        device_compiler_find(environment->caller, tool, search, gpus->driver, rejected, error);
  }
  return environment->device_compilers[tool];
}

const Rejections *environment_rejections(const Environment *environment) {
  return &environment->rejections;
}
