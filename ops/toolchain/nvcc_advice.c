#include "ops/toolchain/nvcc_advice.h"

#include "base/files.h"
#include "ops/toolchain/archs.h"
#include "ops/toolchain/gpus.h"

#define PYPI_MAJOR 13
#define PYPI_OLDEST_ARCH 75
#define CONDA_OLDEST_MAJOR 12

static void need_arch(NvccNeeds *needs, int arch) {
  if (!needs->oldest || arch < needs->oldest) needs->oldest = arch;
}

NvccNeeds nvcc_needs(const Caller *caller) {
  g_autoptr(Gpus) gpus = gpus_find(caller, NULL);
  NvccNeeds needs = {.driver = gpus ? gpus->driver : 0};
  g_autofree char *flag = strings_join(caller->options->arch, ",");
  g_autoptr(Strings) words =
      strings_split(*flag ? flag : caller_variable(caller, "OPKILN_ARCH"), ",; ");
  EACH (const char, word, words) {
    g_autofree char *name = archs_parse(word, NULL);
    if (name) need_arch(&needs, archs_number(name));
  }
  if (gpus && (!words->len || strings_has(words, "native")))
    EACH (const Gpu, gpu, gpus->gpus) need_arch(&needs, gpu->arch);
  return needs;
}

char *nvcc_advice_conda(const char *prefix, int major) {
  // Frameworks of CUDA 11 may be C++14, which the libraries of later releases refuse.
  const char *release = major && major < CONDA_OLDEST_MAJOR ? "12.4" : "12";
  if (files_exist(prefix, "conda-meta"))
    return g_strdup_printf("conda install -c conda-forge cuda-nvcc-impl=%s", release);
  return g_strdup_printf(
      "conda create -y -p ~/cuda12 -c conda-forge cuda-nvcc-impl=%s && export CUDA_HOME=~/cuda12",
      release);
}

// Why PyPI's nvcc would not do, or NULL.
static char *objection_to_pypi(const CudaSearch *search, NvccNeeds needs) {
  if (needs.driver && !archs_driver_runs_release(needs.driver, PYPI_MAJOR))
    return g_strdup_printf("needs driver %d", archs_oldest_driver(PYPI_MAJOR));
  if (needs.oldest && needs.oldest < PYPI_OLDEST_ARCH)
    return g_strdup_printf("cannot compile for sm_%d", needs.oldest);
  if (search->major && search->major < CONDA_OLDEST_MAJOR)
    return g_strdup_printf("is too new for a TensorFlow of CUDA %d", search->major);
  return NULL;
}

char *nvcc_advice(const CudaSearch *search, NvccNeeds needs) {
  if (search->major && search->major < CUDA_OLDEST_MAJOR) return g_strdup(CUDA_TOO_OLD_FIX);
  if (needs.driver && !archs_driver_runs_release(needs.driver, CONDA_OLDEST_MAJOR)) {
    return g_strdup_printf(
        "Install NVIDIA's CUDA 11 toolkit and set CUDA_HOME to it, or update the driver: PyPI and "
        "conda-forge have no nvcc for a driver older than %d.",
        archs_oldest_driver(CONDA_OLDEST_MAJOR));
  }
  g_autofree char *conda = nvcc_advice_conda(search->prefix, search->major);
  g_autofree char *objection = objection_to_pypi(search, needs);
  if (objection)
    return g_strdup_printf("%s\n(PyPI's nvcc is CUDA %d's, which %s.)", conda, PYPI_MAJOR,
                           objection);
  g_autofree char *pip = g_strdup_printf("%s -m pip install 'opkiln[cu%d,nvcc]'", search->python,
                                         search->major ? search->major : CONDA_OLDEST_MAJOR);
  if (needs.driver || search->major >= PYPI_MAJOR) return g_steal_pointer(&pip);
  return g_strdup_printf("%s\nOr, if the op is to run on a driver older than %d: %s", pip,
                         archs_oldest_driver(PYPI_MAJOR), conda);
}
