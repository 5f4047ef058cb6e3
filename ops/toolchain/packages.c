#include "ops/toolchain/packages.h"

#include "base/files.h"

#define OLDEST_WHEELS 11
#define USUAL_CUDA 12
#define NEWEST_WHEELS 13
#define LEAVE_OUT " Leave that source out: opkiln build FILE FILE..."
#define NOT_LINUX "Put the #include under an #if for that system, or leave its source out."

// The first row that has a header counts.
// clang-format off
static const Package kPackages[] = {
    {"cublas*", "cuBLAS", .wheel = "cublas"},
    {"cudnn*", "cuDNN", .wheel = "cudnn"},
    {"cufft*", "cuFFT", .wheel = "cufft"},
    {"curand*", "cuRAND", .wheel = "curand"},
    {"cusolver*", "cuSOLVER", .wheel = "cusolver"},
    {"cusparse*", "cuSPARSE", .wheel = "cusparse"},
    {"nccl.h", "NCCL", .wheel = "nccl"},
    {"nvrtc.h", "NVRTC", .wheel = "cuda-nvrtc"},
    {"nvToolsExt* nvtx3/*", "NVTX", .wheel = "nvtx", .in_site = "nvidia/nvtx/include"},
    {"nvml.h", "NVML", .wheel = "nvml-dev", .in_site = "nvidia/nvml_dev/include"},
    {"npp.h nppi* npps* nppcore.h nppdefs.h", "NPP", .wheel = "npp", .in_site = "nvidia/npp/include"},
    {"nvjpeg.h", "nvJPEG", .wheel = "nvjpeg", .in_site = "nvidia/nvjpeg/include"},
    {"cuda_profiler_api.h", "CUDA's profiler API", .wheel = "cuda-profiler-api",
     .in_site = "nvidia/cuda_profiler_api/include"},
    {"thrust/* cub/* cuda/std/* cuda/atomic nv/target", "CUDA's C++ libraries", .wheel = "cuda-cccl"},
    {"crt/*", "CUDA's compiler headers", .wheel = "cuda-nvcc"},
    {"cuda.h cuda_runtime* cuda_fp16.h cuda_bf16.h cuda_gl_interop.h device_launch_parameters.h "
     "cuComplex.h", "the CUDA runtime", .wheel = "cuda-runtime"},
    {"helper_cuda.h helper_math.h helper_functions.h helper_string.h helper_timer.h",
     "NVIDIA's CUDA samples",
     .advice = "git clone --depth 1 https://github.com/NVIDIA/cuda-samples && "
               "opkiln build SOURCES -I cuda-samples/Common"},
    {"cutil.h cutil_inline.h cutil_math.h", "the samples of CUDA 4",
     .advice = "Replace it: today's CUDA samples have helper_cuda.h and helper_math.h instead."},

    {"Python.h structmember.h", "Python", NULL, "python3-dev", "python3-devel", "python"},
    {"numpy/*", "NumPy", .pip = "numpy", .in_site = "numpy/_core/include numpy/core/include"},
    {"pybind11/*", "pybind11", .pip = "pybind11", .in_site = "pybind11/include"},

    {"opencv2/* opencv/*", "OpenCV", NULL, "libopencv-dev", "opencv-devel", "libopencv", "opencv4 opencv5 opencv"},
    {"mpi.h mpi-ext.h", "MPI", NULL, "libopenmpi-dev", "openmpi-devel", "openmpi", "mpi-cxx ompi-cxx ompi mpich"},
    {"hdf5.h H5public.h", "HDF5", NULL, "libhdf5-dev", "hdf5-devel", "hdf5", "hdf5 hdf5-serial"},
    {"H5Cpp.h", "HDF5", "hdf5_cpp", "libhdf5-dev", "hdf5-devel", "hdf5", "hdf5 hdf5-serial"},
    {"hdf5_hl.h", "HDF5", "hdf5_hl", "libhdf5-dev", "hdf5-devel", "hdf5", "hdf5 hdf5-serial"},
    {"ft2build.h freetype/*", "FreeType", NULL, "libfreetype-dev", "freetype-devel", "freetype", "freetype2"},
    {"libxml/*", "libxml2", NULL, "libxml2-dev", "libxml2-devel", "libxml2", "libxml-2.0"},
    {"json/json.h", "JsonCpp", NULL, "libjsoncpp-dev", "jsoncpp-devel", "jsoncpp", "jsoncpp"},
    {"ImfRgbaFile.h ImfInputFile.h ImfOutputFile.h OpenEXR/*", "OpenEXR", NULL, "libopenexr-dev", "openexr-devel", "openexr", "OpenEXR"},
    {"pcl/*", "the Point Cloud Library", NULL, "libpcl-dev", "pcl-devel", "pcl", "pcl_common"},

    {"boost/filesystem*", "Boost", "boost_filesystem", "libboost-filesystem-dev", "boost-devel", "libboost-devel"},
    {"boost/thread*", "Boost", "boost_thread", "libboost-thread-dev", "boost-devel", "libboost-devel"},
    {"boost/*", "Boost", NULL, "libboost-dev", "boost-devel", "libboost-headers"},
    {"eigen3/*", "the system's Eigen",
     .advice = "Drop eigen3/ from the name, to get the Eigen that TensorFlow was built with."},
    {"CGAL/*", "CGAL", "gmp mpfr", "libcgal-dev", "CGAL-devel", "cgal-cpp"},
    {"glm/*", "GLM", NULL, "libglm-dev", "glm-devel", "glm"},
    {"nanoflann.hpp", "nanoflann", NULL, "libnanoflann-dev", "nanoflann-devel", "nanoflann"},
    {"flann/*", "FLANN", "lz4", "libflann-dev", "flann-devel", "flann"},
    {"nlohmann/*", "JSON for Modern C++", NULL, "nlohmann-json3-dev", "json-devel", "nlohmann_json"},
    {"rapidjson/*", "RapidJSON", NULL, "rapidjson-dev", "rapidjson-devel", "rapidjson"},
    {"sparsehash/* google/dense_hash_* google/sparse_hash_*", "sparsehash", NULL, "libsparsehash-dev", "sparsehash-devel", "sparsehash"},
    {"flatbuffers/*", "FlatBuffers", NULL, "libflatbuffers-dev", "flatbuffers-devel", "flatbuffers"},
    {"fmt/*", "{fmt}", "fmt", "libfmt-dev", "fmt-devel", "fmt"},
    {"yaml-cpp/*", "yaml-cpp", "yaml-cpp", "libyaml-cpp-dev", "yaml-cpp-devel", "yaml-cpp"},
    {"glog/*", "glog", "glog", "libgoogle-glog-dev", "glog-devel", "glog"},
    {"gflags/*", "gflags", "gflags", "libgflags-dev", "gflags-devel", "gflags"},
    {"tbb/* oneapi/tbb*", "TBB", "tbb", "libtbb-dev", "tbb-devel", "tbb-devel"},
    {"unicode/*", "ICU", "icuuc icui18n", "libicu-dev", "libicu-devel", "icu"},
    {"sentencepiece_processor.h", "SentencePiece", "sentencepiece", "libsentencepiece-dev", "sentencepiece-devel", "libsentencepiece"},
    {"hiredis/*", "hiredis", "hiredis", "libhiredis-dev", "hiredis-devel", "libhiredis"},
    {"sqlite3.h", "SQLite", "sqlite3", "libsqlite3-dev", "sqlite-devel", "sqlite"},
    {"lmdb.h", "LMDB", "lmdb", "liblmdb-dev", "lmdb-devel", "lmdb"},
    {"zmq.h", "ZeroMQ", "zmq", "libzmq3-dev", "zeromq-devel", "zeromq"},
    {"zmq.hpp", "cppzmq", "zmq", "cppzmq-dev", "cppzmq-devel", "cppzmq"},
    {"curl/curl.h", "libcurl", "curl", "libcurl4-openssl-dev", "libcurl-devel", "libcurl"},

    {"omp.h", "OpenMP", .advice = "Build with g++, which has it: opkiln build SOURCES --cxx g++"},
    {"fftw3.h", "FFTW", "fftw3 fftw3f", "libfftw3-dev", "fftw-devel", "fftw",
     .add_ons = "fftw3_omp fftw3f_omp fftw3_threads fftw3f_threads fftw3l"},
    {"cblas.h", "BLAS", "blas", "libopenblas-dev", "openblas-devel", "blas-devel", .add_ons = "openblas cblas"},
    {"lapacke.h", "LAPACKE", "lapacke", "liblapacke-dev", "lapack-devel", "blas-devel"},
    {"mkl.h mkl_*", "Intel's MKL", .advice = "Install MKL, and name its folders: opkiln build SOURCES -I FOLDER -L FOLDER -l mkl_rt"},
    {"gsl/gsl_*", "GSL", "gsl gslcblas", "libgsl-dev", "gsl-devel", "gsl"},
    {"gmp.h", "GMP", "gmp", "libgmp-dev", "gmp-devel", "gmp"},

    {"zlib.h", "zlib", "z", "zlib1g-dev", "zlib-devel", "zlib"},
    {"lz4.h lz4hc.h lz4frame.h", "LZ4", "lz4", "liblz4-dev", "lz4-devel", "lz4-c"},
    {"zstd.h", "Zstandard", "zstd", "libzstd-dev", "libzstd-devel", "zstd"},
    {"bzlib.h", "bzip2", "bz2", "libbz2-dev", "bzip2-devel", "bzip2"},
    {"lzma.h", "XZ", "lzma", "liblzma-dev", "xz-devel", "xz"},
    {"snappy.h", "Snappy", "snappy", "libsnappy-dev", "snappy-devel", "snappy"},
    {"png.h", "libpng", "png", "libpng-dev", "libpng-devel", "libpng"},
    {"jpeglib.h", "libjpeg", "jpeg", "libjpeg-dev", "libjpeg-turbo-devel", "libjpeg-turbo"},
    {"turbojpeg.h", "TurboJPEG", "turbojpeg", "libturbojpeg0-dev", "turbojpeg-devel", "libjpeg-turbo"},
    {"tiffio.h", "libtiff", "tiff", "libtiff-dev", "libtiff-devel", "libtiff"},
    {"webp/decode.h webp/encode.h", "WebP", "webp", "libwebp-dev", "libwebp-devel", "libwebp"},
    {"webp/demux.h", "WebP", "webpdemux", "libwebp-dev", "libwebp-devel", "libwebp"},
    {"sndfile.h", "libsndfile", "sndfile", "libsndfile1-dev", "libsndfile-devel", "libsndfile"},

    {"EGL/*", "EGL", "EGL", "libegl-dev", "libglvnd-devel", "libegl-devel"},
    {"GL/glew.h", "GLEW", "GLEW GL", "libglew-dev", "glew-devel", "glew"},
    {"GL/glu.h", "GLU", "GLU GL", "libglu1-mesa-dev", "mesa-libGLU-devel", "libglu"},
    {"GL/glut.h GL/freeglut*", "freeglut", "glut GL", "freeglut3-dev", "freeglut-devel", "freeglut"},
    {"GL/osmesa.h", "OSMesa", "OSMesa", "libosmesa6-dev", "mesa-libOSMesa-devel", "mesalib"},
    {"GL/*", "OpenGL", "GL", "libgl-dev", "libglvnd-devel", "libgl-devel"},
    {"GLES2/* GLES3/*", "OpenGL ES", "GLESv2", "libgles-dev", "libglvnd-devel", "libgles-devel"},
    {"GLFW/*", "GLFW", "glfw", "libglfw3-dev", "glfw-devel", "glfw"},
    {"X11/*", "Xlib", "X11", "libx11-dev", "libX11-devel", "xorg-libx11"},

    {"gtest/* gmock/*", "GoogleTest", .advice = "That is a test." LEAVE_OUT},
    {"torch/* ATen/* c10/* TH/* THC/*", "PyTorch", .advice = "That is for PyTorch." LEAVE_OUT},
    {"hip/* hipcub/* rocm/* rccl*", "AMD's ROCm", .advice = "That is for AMD's GPUs." LEAVE_OUT},
    {"windows.h Windows.h direct.h intrin.h io.h conio.h tchar.h", "Windows", .advice = NOT_LINUX},
    {"OpenGL/* Accelerate/* mach/* TargetConditionals.h", "macOS", .advice = NOT_LINUX},
    {"vector string cstddef cstdint cmath iostream memory algorithm type_traits bits/c++config.h",
     "the C++ standard library", NULL, "g++", "gcc-c++", "cxx-compiler"},
};
// clang-format on

// Libraries that no header alone calls for, and a header of their package.
static const struct {
  const char *libraries, *header;
} kOtherLibraries[] = {
    {"opencv_*", "opencv2/core.hpp"},
    {"mpi mpi_cxx", "mpi.h"},
    {"hdf5*", "hdf5.h"},
    {"fftw3*", "fftw3.h"},
    {"openblas", "cblas.h"},
    {"GL OpenGL", "GL/gl.h"},
    {"gmp", "gmp.h"},
    {"lz4", "lz4.h"},
};

const Package *package_of_header(const char *header) {
  for (size_t i = 0; i < G_N_ELEMENTS(kPackages); i++)
    if (words_have(kPackages[i].headers, header)) return &kPackages[i];
  return NULL;
}

const Package *package_of_library(const char *library) {
  for (size_t i = 0; i < G_N_ELEMENTS(kOtherLibraries); i++)
    if (words_have(kOtherLibraries[i].libraries, library))
      return package_of_header(kOtherLibraries[i].header);
  for (size_t i = 0; i < G_N_ELEMENTS(kPackages); i++)
    if (kPackages[i].libraries && words_have(kPackages[i].libraries, library)) return &kPackages[i];
  return NULL;
}

char *package_pip_command(const Python *python) {
  g_autoptr(Strings) words = strings_new();
  strings_push(words, python ? python->executable : "python", "-m", "pip", "install", NULL);
  return strings_quote(words);
}

// NULL on a system that has neither apt nor dnf.
static char *system_command(const Package *package) {
  gboolean tool = package->pkg_config && !files_exist("/usr/bin", "pkg-config");
  const char *more = tool ? " pkg-config" : "";
  if (files_exist("/usr/bin", "apt"))
    return g_strdup_printf("sudo apt install %s%s", package->apt, more);
  if (files_exist("/usr/bin", "dnf"))
    return g_strdup_printf("sudo dnf install %s%s", package->dnf, more);
  return NULL;
}

// NVIDIA has a wheel of every row for CUDA 11, 12 and 13. Most of the last have no suffix.
static char *wheel_command(const Package *package, const char *pip, int major) {
  const char *wheel = package->wheel;
  if (major < OLDEST_WHEELS || major > NEWEST_WHEELS)
    return g_strdup_printf("Install %s for CUDA %d from NVIDIA, and set CUDA_HOME to its folder.",
                           package->owner, major);
  if (major < NEWEST_WHEELS || words_have("cudnn nccl", wheel))
    return g_strdup_printf("%s nvidia-%s-cu%d", pip, wheel, major);
  return g_strdup_printf("%s nvidia-%s", pip, g_str_equal(wheel, "cuda-nvcc") ? "cuda-crt" : wheel);
}

char *package_install_command(const Package *package, const Python *python, int cuda_major) {
  if (package->advice) return g_strdup(package->advice);
  g_autofree char *pip = package_pip_command(python);
  if (package->pip) return g_strdup_printf("%s %s", pip, package->pip);
  if (package->wheel) return wheel_command(package, pip, cuda_major ? cuda_major : USUAL_CUDA);
  g_autofree char *system = system_command(package);
  g_autofree char *conda = g_strdup_printf("conda install -c conda-forge %s%s", package->conda,
                                           package->pkg_config ? " pkg-config" : "");
  if (python && files_exist(python->prefix, "conda-meta"))
    return system ? g_strdup_printf("%s\nOr: %s", conda, system) : g_steal_pointer(&conda);
  if (system) return g_steal_pointer(&system);
  return g_strdup_printf(
      "Install the development package of %s: Debian calls it %s, and Fedora %s.", package->owner,
      package->apt, package->dnf);
}
