#include "ops/commands/trial.h"

#include "base/bounds.h"
#include "base/files.h"
#include "base/pattern.h"
#include "ops/compile/compile.h"

#define MARK "opkiln-trial "

static const char kHostSource[] =
    "#include \"tensorflow/core/framework/common_shape_fns.h\"\n"
    "#include \"tensorflow/core/framework/op.h\"\n"
    "#include \"tensorflow/core/framework/op_kernel.h\"\n"
    "using namespace tensorflow;\n"
    "REGISTER_OP(\"OpkilnTrial\").Input(\"x: float\").Output(\"y: float\")\n"
    "    .SetShapeFn(shape_inference::UnchangedShape);\n"
    "template <void (*Run)(OpKernelContext*, const float*, float*, int)>\n"
    "struct Trial : OpKernel {\n"
    "  explicit Trial(OpKernelConstruction* c) : OpKernel(c) {}\n"
    "  void Compute(OpKernelContext* c) override {\n"
    "    const Tensor& x = c->input(0);\n"
    "    Tensor* y = nullptr;\n"
    "    OP_REQUIRES_OK(c, c->allocate_output(0, x.shape(), &y));\n"
    "    Run(c, x.flat<float>().data(), y->flat<float>().data(), (int)x.NumElements());\n"
    "  }\n"
    "};\n"
    "void OnCpu(OpKernelContext*, const float* x, float* y, int n) {\n"
    "  for (int i = 0; i < n; i++) y[i] = 2 * x[i] + i;\n"
    "}\n"
    "REGISTER_KERNEL_BUILDER(Name(\"OpkilnTrial\").Device(DEVICE_CPU), Trial<OnCpu>);\n";

static const char kDeviceSource[] =
    "__global__ void TrialKernel(const float* x, float* y) {\n"
    "  y[threadIdx.x] = 2 * x[threadIdx.x] + threadIdx.x;\n"
    "}\n"
    "void OnGpu(OpKernelContext* c, const float* x, float* y, int n) {\n"
    "  TrialKernel<<<1, n, 0, c->eigen_device<Eigen::GpuDevice>().stream()>>>(x, y);\n"
    "}\n"
    "REGISTER_KERNEL_BUILDER(Name(\"OpkilnTrial\").Device(DEVICE_GPU), Trial<OnGpu>);\n";

// Its arguments are the library, and a word if that has a GPU kernel. A line is printed before the
// library is touched, in case that ends the process.
static const char kScript[] =
    "import json, sys\n"
    "sys.path[:] = [folder for folder in sys.path if folder]\n"
    "import tensorflow as tf\n"
    "gpus = len(tf.config.experimental.list_physical_devices('GPU'))\n"
    "facts = {'gpus': gpus, 'devices': [], 'failure': 'the process ended while it ran the op'}\n"
    "def show():\n"
    "    print('\\n" MARK
    "' + json.dumps(facts), flush=True)\n"
    "def run(op, device):\n"
    "    v1 = tf.compat.v1\n"
    "    with tf.Graph().as_default(), tf.device(device):\n"
    "        x = v1.placeholder(tf.float32)\n"
    "        y = op(x)\n"
    "        with v1.Session() as session:\n"
    "            got = list(session.run(y, {x: [3.0, 5.0, 7.0]}))\n"
    "    if got != [6.0, 11.0, 16.0]:\n"
    "        raise ValueError('wrong numbers on %s: %s' % (device, got))\n"
    "    facts['devices'].append(device)\n"
    "show()\n"
    "try:\n"
    "    if sys.argv[1:]:\n"
    "        op = tf.load_op_library(sys.argv[1]).opkiln_trial\n"
    "        for device in ['CPU:0'] + ['GPU:%d' % i for i in range(gpus) if sys.argv[2:]]:\n"
    "            run(op, device)\n"
    "    facts['failure'] = None\n"
    "except Exception as error:\n"
    "    facts['failure'] = ' '.join(str(error).split())[:400] or repr(error)\n"
    "show()\n";

json_t *trial_build(const Caller *caller, Target *target, gboolean cuda, GError **error) {
  g_autofree char *folder = storage_scratch(caller->storage, error);
  if (!folder) return NULL;
  g_autofree char *path = g_build_filename(folder, cuda ? "trial.cu" : "trial.cc", NULL);
  g_autofree char *text = g_strconcat(cuda ? "#define EIGEN_USE_GPU\n" : "", kHostSource,
                                      cuda ? kDeviceSource : "", NULL);
  if (!files_write(path, text, strlen(text), error)) return NULL;
  g_autoptr(LibrarySpec) spec = spec_new("opkiln_trial");
  spec_add_source(spec, path);
  g_autoptr(GPtrArray) specs = g_ptr_array_new();
  g_ptr_array_add(specs, spec);
  g_autoptr(json_t) libraries = build_libraries(caller, target, specs, error);
  return json_incref(json_array_get(libraries, 0));
}

static json_t *read_facts(const ProcessResult *outcome) {
  const char *line = g_strrstr(outcome->out, "\n" MARK);
  if (!line) return NULL;
  line += strlen("\n" MARK);
  json_t *facts = wire_load(line, strcspn(line, "\n"));
  g_autoptr(Strings) unloaded = strings_new();
  g_autoptr(Strings) lines = strings_split(outcome->err, "\n");
  EACH (const char, logged, lines) {
    g_auto(GStrv) name = pattern_match(
        "Could not (?:load dynamic|dlopen) library '(libcu(?!pti|da\\.)[^']*)'", logged);
    if (name) strings_add_once(unloaded, name[1]);
  }
  json_object_set_new(facts, "unloaded", wire_list(unloaded));
  return facts;
}

json_t *trial_run(const Caller *caller, Target *target, const json_t *library, GError **error) {
  const json_t *python = target_python(target, error);
  if (!python) return NULL;
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, wire_text(python, "executable"), "-c", kScript, wire_text(library, "path"),
               wire_text(library, "device_compiler"), NULL);
  g_auto(GStrv) env = caller_child_env(caller);
  env = g_environ_setenv(env, "TF_CPP_MIN_LOG_LEVEL", "0", TRUE);
  env = g_environ_setenv(env, "TF_CPP_VMODULE", "dso_loader=2", TRUE);
  env = g_environ_setenv(env, "TF_FORCE_GPU_ALLOW_GROWTH", "true", TRUE);
  Process step = {.file = "opkiln_trial",
                  .title = "load and run",
                  .argv = argv,
                  .folder = caller->cwd,
                  .env = env,
                  .timeout_seconds = 2 * LIMIT_PROBE_SECONDS};
  g_auto(ProcessResult) outcome = {0};
  if (!services_run(caller->services, &step, &outcome, error)) return NULL;
  json_t *facts = read_facts(&outcome);
  g_autofree char *log =
      !facts || wire_text(facts, "failure") ? storage_log(caller->storage, outcome.err) : NULL;
  if (facts) {
    wire_put(facts, "log", log);
    return facts;
  }
  g_autoptr(Strings) lines = strings_split(outcome.err, "\n");
  fault_set(error, FAULT_NO_TENSORFLOW, "Repair or reinstall TensorFlow in that environment.",
            "TensorFlow does not start (status %d): %.300s", outcome.status,
            lines->len ? (char *)lines->pdata[lines->len - 1] : "no message");
  fault_set_log(error, log);
  return NULL;
}
