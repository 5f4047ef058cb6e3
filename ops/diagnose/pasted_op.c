// TensorFlow's errors about an op or a kernel that is not registered.
#include "base/pattern.h"
#include "ops/diagnose/companion.h"
#include "ops/diagnose/paste.h"

#define MAX_ERROR 6000
#define MAX_SENTENCE 200
#define NAME "([\\w>]+)"
#define NO_OP                                                   \
  "(?|Op type not registered ?['\"]?" NAME "|No op named " NAME \
  " in defined operations|"                                     \
  "(?:op_dict|_op_def_cache|op_def_cache)\\[[\\w.]+\\] KeyError: u?'" NAME "')"
#define NO_KERNEL                                                 \
  "(?|No OpKernel was registered to support Op ?'" NAME           \
  "'|Could not find (?:valid )?device for node[.:] ?(?:Node: ?)?" \
  "(?:\\{\\{node [^}]*\\}\\} = " NAME ")?|No registered '" NAME   \
  "' OpKernel for '?[CG]PU|"                                      \
  "no supported kernel for [CG]PU devices is available)"
// Once part of tf.contrib, which registered them only when the module was first touched.
#define CONTRIB_OPS                                                                   \
  "GatherTree Resampler* ImageProjectiveTransform SparseFeatureCross* GRUBlockCell* " \
  "LSTMBlockCell* "                                                                   \
  "DecisionTreeResourceHandleOp FertileStats* TreeEnsemble* NcclAllReduce"
#define TPU_OPS \
  "TPU* CrossReplicaSum AllToAll CollectivePermute Infeed* Outfeed* ConfigureDistributedTPU"
#define LOAD_FIRST                                                                             \
  "Call tf.load_op_library, or import the op's package, before the model is loaded, in every " \
  "process. "                                                                                  \
  "In the op's project, opkiln does that: opkiln run -- COMMAND\n"
#define OUTSIDE_PYTHON                                                                        \
  "TensorFlow Serving, and a program in C++, Java or Go, need the op's library linked in or " \
  "loaded with TF_LoadLibrary."

static void report_unregistered(Paste *paste, size_t at, const char *op, gboolean in_server) {
  const Companion *companion = companion_of_op(op);
  if (words_have("PyFunc PyFuncStateless EagerPyFunc", op)) {
    paste_report(
        paste, at, "unregistered-op",
        "Replace that function with TensorFlow's ops, and export the model again.",
        "the model calls a Python function (%s), which only the program that defined it can run",
        op);
    return;
  }
  if (in_server) {
    paste_report(
        paste, at, "unregistered-op",
        "Use a release of TensorFlow Serving that has the op, as new as the TensorFlow that made "
        "the "
        "model, or build the server with the op linked in. An import in Python does not reach it.",
        "the model uses the op %s%s%s, which this TensorFlow Serving, or other program with "
        "TensorFlow built in, does not have",
        op, companion ? ", of the package " : "", companion ? companion->module : "");
    return;
  }
  g_autofree char *error = paste_after(paste, at, MAX_SENTENCE);
  if (pattern_found("running on \\S+-w-\\d", error) ||
      pattern_found("/job:(?:tpu_)?(?:worker|ps)\\b|\\b(?:TPU|tpu)", paste->flat)) {
    paste_report(
        paste, at, "unregistered-op",
        "Load the op's library in each worker too. A hosted TPU's worker cannot, so there use "
        "TensorFlow's own ops in its place, and the release that the worker has.",
        "the op %s is not registered in the process that is to run it, which seems to be a remote "
        "worker: loading a library in the client does not reach that",
        op);
    return;
  }
  if (companion) {
    g_autofree char *fix = g_strdup_printf(
        "In Python, install it, and run `import %s` before the model is loaded, in every "
        "process.%s\n" OUTSIDE_PYTHON,
        companion->module,
        g_str_has_prefix(op, "Addons>") ? " Then call tensorflow_addons.register_all()." : "");
    paste_report(paste, at, "unregistered-op", fix,
                 "the graph uses the op %s, of the package %s, whose library was not loaded first",
                 op, companion->module);
    return;
  }
  Finding *finding = paste_report(
      paste, at, "unregistered-op",
      LOAD_FIRST OUTSIDE_PYTHON
      "\nIf the op is TensorFlow's own, use the release that made the graph. "
      "To see what a SavedModel lacks: opkiln explain MODEL",
      "the graph uses the op %s, which this process has not registered: its library was not loaded "
      "first, or it belongs to another release of TensorFlow",
      op);
  if (words_have(CONTRIB_OPS, op))
    finding_detail(finding,
                   "in TensorFlow 1 this op is in tf.contrib: import its module there first");
}

// What the error lists after "Registered kernels:".
typedef struct {
  gboolean listed, none, cpu, gpu;
  const char *list;
} Kernels;

static Kernels read_kernels(const char *error) {
  g_auto(GStrv) heading =
      pattern_match("(?i)Registered kernels:|kernels registered for op|Registered:", error);
  const char *list = heading ? strstr(error, heading[0]) : "";
  Kernels kernels = {.list = list,
                     .none = strstr(list, "no registered kernels") != NULL,
                     .cpu = strstr(list, "device='CPU'") != NULL,
                     .gpu = strstr(list, "device='GPU'") != NULL};
  kernels.listed = kernels.none || kernels.cpu || kernels.gpu;
  return kernels;
}

// A type among the node's attributes that the kernels for `device` constrain and do not list.
static char *find_unlisted_type(const char *error, const Kernels *kernels, const char *device) {
  g_auto(GStrv) rows = g_strsplit(kernels->list, "device='", 0);
  g_autoptr(Strings) words = strings_split(error, " ,[]()");
  EACH (const char, word, words) {
    g_auto(GStrv) attribute = pattern_match("^(\\w+)=(DT_\\w+)$", word);
    if (!attribute) continue;
    g_autofree char *constraint = g_strdup_printf("; %s in [", attribute[1]);
    gboolean constrained = FALSE, allowed = FALSE;
    for (char **row = rows; *row; row++) {
      if (!g_str_has_prefix(*row, device)) continue;
      const char *start = strstr(*row, constraint);
      g_autofree char *types = start ? g_strndup(start, strcspn(start, "]")) : NULL;
      g_autoptr(Strings) names = strings_split(types, " ,[");
      constrained |= start != NULL;
      allowed |= !start || strings_has(names, attribute[2]);
    }
    if (constrained && !allowed) return g_strdup(word);
  }
  return NULL;
}

static void report_no_kernel(Paste *paste, const Sighting *sighting) {
  g_autofree char *error = paste_after(paste, sighting->at, MAX_ERROR);
  size_t at = sighting->at;
  g_autofree char *op =
      *sighting->group[1] ? g_strconcat("the op ", sighting->group[1], NULL) : g_strdup("the op");
  Kernels kernels = read_kernels(error);
  g_auto(GStrv) devices = pattern_match("Registered devices: ?\\[([^\\]]*)", error);
  gboolean on_gpu = pattern_found("GPU(?: devices is available)?$", sighting->group[0]);
  gboolean on_cpu = pattern_found("CPU(?: devices is available)?$", sighting->group[0]);
  gboolean sees_no_gpu = devices && !pattern_found("\\bGPU", devices[1]);
  const char *device = on_gpu ? "GPU" : on_cpu || sees_no_gpu ? "CPU" : "";
  g_autofree char *type = find_unlisted_type(error, &kernels, device);
  if (words_have(TPU_OPS, sighting->group[1])) {
    paste_report(paste, at, "no-kernels",
                 "Run the program on a TPU, or turn off its TPU mode, such as use_tpu or a "
                 "CrossShardOptimizer.",
                 "%s runs only on a TPU, or inside a computation that is compiled for one", op);
  } else if (kernels.none) {
    paste_report(paste, at, "no-kernels",
                 REBUILD
                 "\nOr give every file of your own build -DGOOGLE_CUDA=1, g++'s too, and link the "
                 "file with REGISTER_KERNEL_BUILDER.\n"
                 "If the op is TensorFlow's own, use a build that has it: one for the GPU, or a "
                 "full one in place of a mobile one.",
                 "%s is defined, and has no kernel at all: the code that registers its kernels was "
                 "left out of the "
                 "build, often by an #if GOOGLE_CUDA",
                 op);
  } else if (type) {
    paste_report(paste, at, "op-type",
                 "Convert the input with tf.cast to a type that the error lists, or register a "
                 "kernel for this one.",
                 "%s has no %s%skernel for %s", op, device, *device ? " " : "", type);
  } else if (kernels.gpu && !kernels.cpu && on_cpu) {
    paste_report(paste, at, "no-gpu-kernel",
                 "Place it on the GPU, or allow soft placement. If TensorFlow sees no GPU, see why "
                 "with: opkiln doctor",
                 "%s has kernels only for the GPU, and was to run on the CPU", op);
  } else if (kernels.gpu && !kernels.cpu && (sees_no_gpu || !devices) && !on_gpu) {
    Finding *finding = paste_report(
        paste, at, "no-gpu-kernel",
        "Run it on a GPU, with a GPU build of TensorFlow, the CUDA libraries of that build, and a "
        "CUDA_VISIBLE_DEVICES that names a GPU. See which is missing with: opkiln doctor",
        "%s has kernels only for the GPU, and TensorFlow %s", op,
        devices ? "sees no GPU" : "seems to see none");
    if (devices && strstr(devices[1], "XLA_GPU"))
      finding_detail(finding,
                     "XLA_GPU without GPU means that the driver works, and TensorFlow could not "
                     "load CUDA's libraries");
  } else if (on_gpu && !kernels.gpu) {
    paste_report(paste, at, "no-gpu-kernel",
                 "Let it run on the CPU, with tf.device or soft placement.\nIf it should have one, "
                 "build its CUDA files too, "
                 "and give every file -DGOOGLE_CUDA=1: opkiln build SOURCES",
                 "%s was placed on the GPU, and has no GPU kernel for these types", op);
  } else {
    paste_report(paste, at, "no-gpu-kernel",
                 "Compare the node with the error's list of registered kernels. To see whether "
                 "TensorFlow finds the GPU: opkiln doctor",
                 "%s has no kernel for this device and these types. The text does not show which: "
                 "it may have only GPU "
                 "kernels while TensorFlow sees no GPU, lack this type, or have been built without "
                 "its kernels",
                 op);
  }
}

void paste_read_ops(Paste *paste) {
  g_autoptr(GPtrArray) ops = paste_search(paste, NO_OP);
  gboolean in_server = pattern_found(
      "tensorflow_serving/\\S+\\.cc|external/org_tensorflow/\\S+\\.cc:|Loading "
      "servable|servable\\(s\\)|tensorflow_model_server|\\{ ?\"error\": "
      "|_InactiveRpcError|_Rendezvous",
      paste->flat);
  EACH (const Sighting, sighting, ops)
    report_unregistered(paste, sighting->at, sighting->group[1], in_server);
  // A traceback repeats its error, often in part, so the first for an op counts.
  g_autoptr(GPtrArray) kernels = paste_search(paste, NO_KERNEL);
  g_autoptr(Strings) seen = strings_new();
  EACH (const Sighting, sighting, kernels) {
    if (!strings_has(seen, sighting->group[1])) report_no_kernel(paste, sighting);
    strings_add_once(seen, sighting->group[1]);
  }
}
