// Libraries that a pasted log says were not found, by the linker or by the loader.
#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/companion.h"
#include "ops/diagnose/linkage.h"
#include "ops/diagnose/paste.h"
#include "ops/diagnose/symptom.h"
#include "ops/toolchain/packages.h"

#define NOT_OPENED                                                                        \
  "(?|(?<![^\\s:'\"`(\\[])([^\\s:'\"`(\\[]+): cannot open shared object(?! file: "        \
  "(?:Permission|Operation))|Library not loaded: "                                        \
  "'?([^\\s']+)|"                                                                         \
  "dlopen\\(([^\\s,]+), \\w+\\): (?:image not found|tried: '[^']+' \\(no such file\\))|"  \
  "(?<!\\S)(\\S*\\\\\\S+\\.(?:so|dll)) not found|NotFoundError: (\\S+\\.(?:so|dll)) not " \
  "found|(?<!\\S)(lib\\S+) => not found)"
// TensorFlow tries these at every start, whatever fails afterwards.
#define MERE_ATTEMPT "(?:dlerror|DSO|(?:dynamic|CUDA) library \\S+):? $"
#define OR_FOREIGN "or else is for another kind of processor, which the loader reports alike"
#define LD_PATH "export LD_LIBRARY_PATH=FOLDER:$LD_LIBRARY_PATH"
#define OF_CUDA                                                                              \
  "cu(?:dart|blas|blasLt|dnn\\w*|fft|rand|solver|sparse|pti)|nccl|nvrtc|nvToolsExt|npp\\w+|" \
  "nvinfer\\w*"

// Matched against the name after -l.
static const Symptom kUnlinkable[] = {
    {"framework-not-linked", "^tensorflow_framework$",
     "the linker finds no libtensorflow_framework.so. From TensorFlow 1.14 on the file's name ends "
     "in a "
     "version, which -ltensorflow_framework does not match; or else -L does not name TensorFlow's "
     "folder",
     "Let opkiln find the flags: opkiln build SOURCES\nOr link with tf.sysconfig.get_link_flags(), "
     "which gives "
     "-L and -l:libtensorflow_framework.so.2 (.so.1 for TensorFlow 1). Before 1.4 there is no such "
     "library: drop the flag."},
    {"framework-not-linked", "^libtensorflow_framework(\\S*)\\.dylib",
     "macOS's linker does not know the form -l:FILE",
     "Write -ltensorflow_framework\\1 in its place, or give the file's path."},
    {"framework-not-linked", "^(libtensorflow_framework\\S*)",
     "the linker finds no \\1: -L does not name TensorFlow's folder, or that TensorFlow's library "
     "has another name",
     "Let opkiln find the flags: opkiln build SOURCES\nOr link with tf.sysconfig.get_link_flags(), "
     "from the "
     "Python that runs the op."},
    {"missing-library", "^cuda$", "the linker finds no libcuda.so, which is part of the GPU driver",
     "Link the toolkit's stand-in for it: -L/usr/local/cuda/lib64/stubs"},
    {"missing-library", "^(" OF_CUDA "|cudart_static|cudadevrt)$",
     "the linker finds no lib\\1.so: -L does not name its folder, or it is not installed",
     "Name the folder of your CUDA's libraries, such as: -L/usr/local/cuda/lib64\nOr let opkiln "
     "find it: opkiln build SOURCES"},
    {NULL},
};

// Matched against the name of a file that the loader did not find.
static const Symptom kUnloadable[] = {
    {"other-tensorflow", "^(libtensorflow_(?:framework|cc)[^/]*)$",
     "the library needs \\1, and the process has none: it was built for another TensorFlow (the "
     "name ends "
     "in .so up to 1.13, then in .so.1, and in .so.2 from 2.0), or was loaded before TensorFlow",
     REBUILD_WITH_FLAGS "\nIf TensorFlow's folder does have that file, import tensorflow first, or "
                        "add the folder to LD_LIBRARY_PATH."},
    {"missing-library", "^(libcuda\\.so\\S*)", "\\1 is not found, which is part of the GPU driver",
     "Install NVIDIA's driver, or start the container with --gpus all. Without a GPU, use a build "
     "for the CPU."},
    {"cuda-runtime", "^(libcudart\\.\\S+)",
     "the CUDA runtime \\1 is not found: that CUDA release is not installed, or its folder is not "
     "searched",
     "If it is installed, name its folder: " LD_PATH
     "\nOtherwise install it, or replace what needs it "
     "with a build for your CUDA. For an op: opkiln build SOURCES -o LIBRARY.so"},
    {"missing-library", "^(lib(?:" OF_CUDA ")\\.\\S+)",
     "NVIDIA's \\1 is not found: that release is not installed, or its folder is not searched",
     "If it is installed, name its folder: " LD_PATH
     "\nOtherwise install it, or replace what needs it "
     "with a build for your CUDA. For an op: opkiln build SOURCES -o LIBRARY.so"},
    {"missing-library", "^(lib.*\\.so)$",
     "\\1 is not found: it is either a library that the op needs, or the op's own",
     "If the op needs it, build or install it, and name its folder: " LD_PATH
     "\nIf it is the op's own, build it, and give tf.load_op_library its absolute path."},
    {"missing-library", "^(lib.*)", "the shared library \\1 is not found",
     "Build or install it, in that version, and name its folder: " LD_PATH},
    {NULL},
};

static void read_linker(Paste *paste) {
  g_autoptr(GPtrArray) sightings = paste_search(paste, SYMPTOM_NO_LIBRARY);
  EACH (const Sighting, sighting, sightings) {
    g_autoptr(Findings) found = findings_new();
    const Package *package = package_of_library(sighting->group[1]);
    if (!symptom_find(kUnlinkable, sighting->group[1], found)) {
      symptom_find(kToolSymptoms, sighting->group[0], found);
      g_autofree char *install =
          package
              ? package_install_command(package, environment_python(paste->environment, NULL), 0)
              : NULL;
      if (install) finding_prefer(found->pdata[0], install);
    }
    paste_take(paste, sighting->at, found);
  }
}

static void report_no_file(const char *path, Findings *found) {
  g_autofree char *module = companion_module(path);
  if (strchr(path, '\\')) {
    finding_add(found, "not-built",
                "Build the op for Windows, or run the program on Linux or inside WSL2, where "
                "opkiln builds it: opkiln run -- COMMAND",
                "Windows cannot load %s: it is absent, was built for Linux, or needs a DLL that is "
                "not found",
                path);
    return;
  }
  if (module) {
    finding_add(found, "not-built",
                "Install a release of the package for this system, processor and TensorFlow, or "
                "build its ops. Run "
                "Python outside any checkout of it, which would be imported instead.",
                "%s is absent from this copy of %s, " OR_FOREIGN, path, module);
    return;
  }
  if (!strpbrk(path, "/\\")) {
    g_autofree char *fix = g_strdup_printf(
        "If there is no such file, build it, and mend any error of that build: opkiln build "
        "FOLDER\n"
        "Give tf.load_op_library ./%s, or an absolute path.",
        path);
    finding_add(found, "not-built", fix,
                "%s has not been built, or is not looked for: a name without a slash does not mean "
                "the working folder",
                path);
    return;
  }
  finding_add(
      found, "not-built",
      "If there is no such file, build it, and mend any error of that build: opkiln build FOLDER\n"
      "Or have it built on demand: opkiln run -- COMMAND\nIf it is elsewhere, give "
      "tf.load_op_library its absolute path.",
      "%s has not been built or is somewhere else, " OR_FOREIGN, path);
}

static void read_loader(Paste *paste) {
  g_autoptr(GPtrArray) sightings = paste_search(paste, NOT_OPENED);
  g_autoptr(Loader) loader = sightings->len && paste->origin == ORIGIN_HERE
                                 ? loader_new(paste->caller, paste->environment, NULL, NULL)
                                 : NULL;
  EACH (const Sighting, sighting, sightings) {
    const char *path = sighting->group[1];
    g_autofree char *before = paste_before(paste, sighting->at, 100);
    if (pattern_found(MERE_ATTEMPT, before)) continue;
    // A package may try several folders, and find the library in a later one.
    g_autofree char *loaded = g_strconcat("/", path_name(path), ": undefined symbol", NULL);
    if (strstr(paste->flat + sighting->end, loaded)) continue;
    gboolean needed = !strpbrk(path, "/\\") || g_str_has_prefix(sighting->group[0], "Library not");
    g_autoptr(Findings) found = findings_new();
    if (needed && loader && g_str_has_prefix(path, "lib"))
      linkage_report_absent(loader, path, found);
    else if (!needed || !symptom_find(kUnloadable, path_name(path), found))
      report_no_file(path, found);
    if (needed && g_str_has_prefix(sighting->group[0], "Library not"))
      finding_detail(found->pdata[0], "on macOS the variable is DYLD_LIBRARY_PATH");
    paste_take(paste, sighting->at, found);
  }
}

static void read_versions(Paste *paste) {
  g_autoptr(GPtrArray) sightings =
      paste_search(paste, "(?:(?<![^\\s:])([^\\s:]+): )?version [`']?([\\w.]+)'? not found");
  EACH (const Sighting, sighting, sightings) {
    const char *path = sighting->group[1], *version = sighting->group[2];
    if (!strstr(path, ".so") && !words_have("GLIBC* CXXABI_*", version)) continue;
    g_autoptr(Findings) found = findings_new();
    linkage_report_version(version, strstr(path, ".so") ? path : "the system's", found);
    paste_take(paste, sighting->at, found);
  }
}

void paste_read_libraries(Paste *paste) {
  read_linker(paste);
  read_loader(paste);
  read_versions(paste);
}
