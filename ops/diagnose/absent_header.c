#include "ops/diagnose/absent_header.h"

#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/finding.h"
#include "ops/tensorflow/bridge_table.h"
#include "ops/tensorflow/header_names.h"

// `wheel` is NVIDIA's name for the package; `command` installs one that is not NVIDIA's.
static const struct {
  const char *headers, *owner, *wheel, *command;
} kPackages[] = {
    {"cublas*", "cuBLAS", "cublas"},
    {"cudnn*", "cuDNN", "cudnn"},
    {"cufft*", "cuFFT", "cufft"},
    {"curand*", "cuRAND", "curand"},
    {"cusolver*", "cuSOLVER", "cusolver"},
    {"cusparse*", "cuSPARSE", "cusparse"},
    {"nccl.h", "NCCL", "nccl"},
    {"nvToolsExt* nvtx3/*", "NVTX", "nvtx"},
    {"thrust/* cub/* cuda/std/* cuda/atomic nv/target", "CUDA's C++ libraries", "cuda-cccl"},
    {"crt/*", "CUDA's compiler headers", "cuda-nvcc"},
    {"cuda.h cuda_runtime* cuda_fp16.h cuda_bf16.h device_launch_parameters.h cuComplex.h",
     "the CUDA runtime", "cuda-runtime"},
    {"helper_cuda.h helper_math.h helper_functions.h cutil*", "NVIDIA's CUDA samples", NULL,
     "Get the samples, and name their folder: opkiln build SOURCES -I cuda-samples/Common"},
    {"Python.h", "Python", NULL,
     "opkiln build SOURCES -I \"$(python -c 'import sysconfig; "
     "print(sysconfig.get_path(\"include\"))')\""},
    {"numpy/*", "NumPy", NULL,
     "opkiln build SOURCES -I \"$(python -c 'import numpy; print(numpy.get_include())')\""},
    {"opencv2/* opencv/*", "OpenCV", NULL,
     "sudo apt install libopencv-dev, then add -I /usr/include/opencv4"},
    {"boost/*", "Boost", NULL, "sudo apt install libboost-dev"},
    {"eigen3/*", "the system's Eigen", NULL,
     "Drop eigen3/ from the name, to get the Eigen that TensorFlow was built with."},
    {"omp.h", "OpenMP", NULL, "sudo apt install libomp-dev, or build with --cxx g++"},
    {"mpi.h", "MPI", NULL, "sudo apt install libopenmpi-dev, then add the -I of `mpicc -show`"},
    {"cblas.h", "BLAS", NULL, "sudo apt install libopenblas-dev"},
    {"fftw3.h", "FFTW", NULL, "sudo apt install libfftw3-dev"},
    {"tbb/*", "TBB", NULL, "sudo apt install libtbb-dev"},
    {"glog/*", "glog", NULL, "sudo apt install libgoogle-glog-dev"},
    {"gtest/*", "GoogleTest", NULL, "Leave the tests out: opkiln build FILE FILE..."},
    {"torch/* ATen/* c10/* THC/*", "PyTorch", NULL,
     "Leave PyTorch's sources out: opkiln build FILE FILE..."},
    {"GL/*", "OpenGL", NULL, "sudo apt install libgl-dev libglew-dev"},
    {"EGL/*", "EGL", NULL, "sudo apt install libegl-dev"},
    {"zlib.h", "zlib", NULL, "sudo apt install zlib1g-dev"},
    {"png.h", "libpng", NULL, "sudo apt install libpng-dev"},
    {"windows.h Windows.h", "Windows", NULL, "Put the #include under #ifdef _WIN32."},
    {"vector string cstddef cstdint cmath iostream memory algorithm type_traits bits/c++config.h",
     "the C++ standard library", NULL, "sudo apt install g++"},
};

char *absent_header_name(const char *message) {
  g_auto(GStrv) groups = pattern_match(
      "(?|(?:^|error: )([^\\s:]+): No such file or directory|'([^'\\n]+)' file not found|"
      "(?:cannot|could not) open source file \"([^\"\\n]+)\"|Cannot open include file: "
      "'([^'\\n]+)')",
      message);
  return groups ? g_strdup(groups[1]) : NULL;
}

static char *pip_command(Environment *environment) {
  const Python *python = environment_python(environment, NULL);
  g_autoptr(Strings) words = strings_new();
  strings_push(words, python ? python->executable : "python", "-m", "pip", "install", NULL);
  return strings_quote(words);
}

void absent_header_blame_tensorflow(Environment *environment, const char *header, const char *state,
                                    Findings *findings) {
  const TensorFlow *tensorflow = environment_tensorflow(environment, NULL);
  g_autofree char *pip = pip_command(environment);
  g_autofree char *package = tensorflow ? tensorflow_requirement(tensorflow) : NULL;
  const Python *python = environment_python(environment, NULL);
  gboolean conda = python && files_exist(python->prefix, "conda-meta");
  g_autofree char *fix = conda && !package
                             ? g_strdup("conda install --force-reinstall tensorflow-base")
                             : g_strdup_printf("%s --force-reinstall --no-deps %s", pip,
                                               package ? package : "tensorflow");
  finding_add(findings, "tensorflow-headers", fix,
              "TensorFlow's own header %s is %s; this is not a mistake in your code", header,
              state);
}

static gboolean explain_bridged(const TensorFlow *tensorflow, const char *header,
                                Findings *findings) {
  for (const HeaderBridge *row = kHeaderBridges; row->old; row++) {
    if (!g_str_has_prefix(header, row->old)) continue;
    g_autofree char *now = g_strconcat(row->now, header + strlen(row->old), NULL);
    if (tensorflow && !row->outside_tensorflow && !tensorflow_has_header(tensorflow, now)) continue;
    g_autofree char *fix = g_strdup_printf(
        "Build the sources unchanged with: opkiln build SOURCES\nOr include \"%s\" in its place.",
        now);
    finding_add(findings, "moved-header", fix, "the op was written for another TensorFlow: %s (%s)",
                row->reason, header);
    return TRUE;
  }
  return FALSE;
}

static FaultKind explain_tensorflow_header(Environment *environment, const char *header,
                                           gboolean own_build, Findings *findings) {
  const TensorFlow *tensorflow = environment_tensorflow(environment, NULL);
  gboolean essential = tensorflow_is_essential_header(header);
  if (!own_build && (tensorflow ? tensorflow_has_header(tensorflow, header) : essential)) {
    const char *include = tensorflow ? tensorflow->include : NULL;
    g_autofree char *fix = g_strdup_printf(
        "Let opkiln find the flags: opkiln build SOURCES\nOr add -I%s to your own build.",
        include ? include
                : "\"$(python -c 'import tensorflow as t; print(t.sysconfig.get_include())')\"");
    finding_add(findings, "include-path", fix,
                "the compiler was not told where TensorFlow's headers are, so it finds no %s",
                header);
    return FAULT_COMPILE;
  }
  if (essential) {
    absent_header_blame_tensorflow(environment, header, "missing", findings);
    return FAULT_NO_TENSORFLOW;
  }
  if (!own_build && explain_bridged(tensorflow, header, findings)) return FAULT_COMPILE;
  g_autofree char *namesake = tensorflow ? tensorflow_find_namesake(tensorflow, header) : NULL;
  g_autofree char *fix =
      namesake ? g_strdup_printf("Try #include \"%s\" in its place.", namesake)
               : g_strdup(
                     "Check the name. If the header is the op's own, name the folder that its "
                     "path starts from: opkiln build SOURCES -I FOLDER");
  finding_add(findings, "missing-header", fix, "TensorFlow %s has no header %s",
              tensorflow ? tensorflow->version : "here", header);
  return FAULT_COMPILE;
}

FaultKind absent_header_explain(Environment *environment, const char *header, gboolean own_build,
                                Findings *findings) {
  if (tensorflow_claims_header(header) || (!own_build && words_have("cuda/include/*", header)))
    return explain_tensorflow_header(environment, header, own_build, findings);
  for (size_t i = 0; i < G_N_ELEMENTS(kPackages); i++) {
    const char *wheel = kPackages[i].wheel;
    if (!words_have(kPackages[i].headers, header)) continue;
    const TensorFlow *tensorflow = wheel ? environment_tensorflow(environment, NULL) : NULL;
    int major = tensorflow ? tensorflow->cuda_major : 0;
    // From CUDA 13 on, most of the wheels have no suffix.
    g_autofree char *suffix = major < 13 || words_have("cudnn nccl", wheel)
                                  ? g_strdup_printf("-cu%d", major ? major : 12)
                                  : g_strdup("");
    g_autofree char *pip = pip_command(environment);
    g_autofree char *fix = wheel ? g_strdup_printf("%s nvidia-%s%s", pip, wheel, suffix)
                                 : g_strdup(kPackages[i].command);
    finding_add(findings, "missing-header", fix, "the header %s is not found; it belongs to %s",
                header, kPackages[i].owner);
    return wheel ? FAULT_NO_CUDA_HEADERS : FAULT_COMPILE;
  }
  finding_add(
      findings, "missing-header",
      words_end("config.h config.hpp", header)
          ? "If it is made from a template such as config.h.in, build the whole folder: "
            "opkiln build FOLDER\nOtherwise name the folder that holds it, with -I."
          : "Check the name, or name the folder that holds it: opkiln build SOURCES -I FOLDER",
      "the header %s is not found", header);
  return FAULT_COMPILE;
}
