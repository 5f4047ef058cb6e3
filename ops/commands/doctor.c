// `opkiln doctor`: every part that a build needs, and then a real build and run.
#include "base/files.h"
#include "base/secrets.h"
#include "ops/commands/report.h"
#include "ops/commands/trial.h"
#include "ops/toolchain/archs.h"

typedef struct {
  const Caller *caller;
  Environment *environment;
  GPtrArray *report;             // Check
  const TensorFlow *tensorflow;  // NULL where there is none
  const Gpus *gpus;              // never NULL; empty where the driver could not be asked
} Doctor;

// What the report shows of services_status.
typedef struct {
  char *version;
  int pid;
  char *socket;
  gboolean private;  // it serves this command alone
} DaemonStatus;
SCHEMA_DECLARE(DaemonStatus, daemon_status)
SCHEMA_DEFINE(DaemonStatus, FIELD_TEXT(DaemonStatus, version), FIELD_NUMBER(DaemonStatus, pid),
              FIELD_TEXT(DaemonStatus, socket), FIELD_FLAG(DaemonStatus, private));

// Likewise of storage_stats.
typedef struct {
  char *folder;
  gint64 size, max_size;  // in bytes
} CacheStats;
SCHEMA_DECLARE(CacheStats, cache_stats)
SCHEMA_DEFINE(CacheStats, FIELD_TEXT(CacheStats, folder), FIELD_SIZE(CacheStats, size),
              FIELD_SIZE(CacheStats, max_size));

static void check_python_on_path(const Doctor *doctor, const Python *python) {
  g_autofree char *other = caller_program(doctor->caller, "python");
  if (!other) other = caller_program(doctor->caller, "python3");
  if (!other || g_strcmp0(other, python->executable) == 0) return;
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, other, "-c", "import sys; print(sys.prefix)", NULL);
  g_auto(ProcessResult) result = {0};
  if (!caller_ask(doctor->caller, argv, &result, NULL) || result.status != 0) return;
  g_autofree char *theirs = path_real(g_strchomp(result.out));
  g_autofree char *ours = path_real(python->prefix);
  if (g_str_equal(theirs, ours)) return;
  Check *check = report_add(doctor->report, "PATH", CHECK_WARNING,
                            "`%s` on PATH is %s, another environment than the one built for",
                            path_name(other), other);
  check->fix = g_strdup_printf("Activate %s, or build for the other one with --python %s",
                               python->prefix, other);
}

static const TensorFlow *check_tensorflow(const Doctor *doctor) {
  g_autoptr(GError) error = NULL;
  const Python *python = environment_python(doctor->environment, &error);
  if (!python) {
    report_add_fault(doctor->report, "Python", CHECK_ERROR, error);
    return NULL;
  }
  Check *check =
      report_add(doctor->report, "Python", CHECK_OK, "%s, %s", python->version, python->executable);
  check->facts = schema_write(&kPython, python);
  check_python_on_path(doctor, python);
  const TensorFlow *tensorflow = environment_tensorflow(doctor->environment, &error);
  if (!tensorflow) {
    report_add_fault(doctor->report, "TensorFlow", CHECK_ERROR, error);
    return NULL;
  }
  g_autofree char *build = tensorflow->cuda_major
                               ? g_strdup_printf("for CUDA %d", tensorflow->cuda_major)
                               : g_strdup("CPU only");
  check = report_add(doctor->report, "TensorFlow", CHECK_OK, "%s %s, %s", tensorflow->version,
                     build, tensorflow->folder);
  check->facts = schema_write(&kTensorFlow, tensorflow);
  report_add(doctor->report, "ABI", CHECK_OK, "_GLIBCXX_USE_CXX11_ABI=%d, C++%d, %s",
             tensorflow->abi, tensorflow->standard,
             python->libstdcxx ? python->libstdcxx : "no libstdc++ found");
  return tensorflow;
}

static Check *add_compiler(const Doctor *doctor, const char *name, const Compiler *compiler) {
  Check *check =
      report_add(doctor->report, name, CHECK_OK, "%s %s, %s",
                 kCompilerFamilyNames[compiler->family], compiler->version, compiler->path);
  check->where = g_strdup(compiler->where);
  check->facts = schema_write(&kCompiler, compiler);
  return check;
}

static gboolean check_compilers(const Doctor *doctor) {
  g_autoptr(GError) error = NULL;
  const Compiler *compiler = environment_compiler(doctor->environment, FAMILY_ANY, &error);
  Check *check;
  if (compiler)
    check = add_compiler(doctor, "compiler", compiler);
  else
    check = report_add_fault(doctor->report, "compiler", CHECK_ERROR, error);
  strings_add_all(check->passed_over,
                  environment_rejections(doctor->environment)->compilers[FAMILY_ANY]);
  if (!compiler) return FALSE;
  if (compiler->family == FAMILY_GCC) return TRUE;
  const Compiler *gcc = environment_compiler(doctor->environment, FAMILY_GCC, NULL);
  if (gcc) add_compiler(doctor, "fallback", gcc);
  return TRUE;
}

static gboolean check_device_compiler(const Doctor *doctor, const char *name, DeviceTool tool,
                                      CheckStatus if_absent) {
  g_autoptr(GError) error = NULL;
  const DeviceCompiler *found = environment_device_compiler(doctor->environment, tool, &error);
  Check *check;
  if (found) {
    const GArray *archs = found->archs;
    check = report_add(doctor->report, name, CHECK_OK, "%d.%d for sm_%d to sm_%d, %s", found->major,
                       found->minor, archs->len ? g_array_index(archs, int, 0) : 0,
                       archs->len ? g_array_index(archs, int, archs->len - 1) : 0, found->path);
    check->where = g_strdup(found->where);
    check->facts = schema_write(&kDeviceCompiler, found);
  } else {
    check = report_add_fault(doctor->report, name, if_absent, error);
  }
  strings_add_all(check->passed_over,
                  environment_rejections(doctor->environment)->device_compilers[tool]);
  return found != NULL;
}

static gboolean check_cuda_headers(const Doctor *doctor, CheckStatus if_absent) {
  g_autoptr(GError) error = NULL;
  const Cuda *cuda = environment_cuda(doctor->environment, &error);
  Check *check;
  if (cuda) {
    check = report_add(doctor->report, "CUDA headers", CHECK_OK, "%d.%d, %s", cuda->version / 1000,
                       cuda->version % 1000 / 10,
                       cuda->includes->len ? (char *)cuda->includes->pdata[0] : "");
    check->where = g_strdup(cuda->where);
    check->facts = schema_write(&kCuda, cuda);
  } else {
    check = report_add_fault(doctor->report, "CUDA headers", if_absent, error);
  }
  strings_add_all(check->passed_over, environment_rejections(doctor->environment)->cuda);
  return cuda != NULL;
}

// Whether device code can be built. What is absent is an error only where there is a GPU to use.
static gboolean check_cuda(const Doctor *doctor) {
  gboolean gpu_build = doctor->tensorflow && doctor->tensorflow->cuda_major;
  CheckStatus if_absent = doctor->gpus->gpus->len ? CHECK_ERROR : CHECK_WARNING;
  if (!gpu_build) if_absent = CHECK_ABSENT;
  gboolean headers = check_cuda_headers(doctor, if_absent);
  if (gpu_build && environment_device_compiler(doctor->environment, DEVICE_NVCC, NULL))
    if_absent = CHECK_WARNING;
  gboolean nvrtc = check_device_compiler(doctor, "NVRTC", DEVICE_NVRTC, if_absent);
  gboolean nvcc = check_device_compiler(doctor, "nvcc", DEVICE_NVCC, CHECK_ABSENT);
  return gpu_build && headers && (nvrtc || nvcc);
}

static void check_gpus(const Doctor *doctor) {
  const Gpus *gpus = doctor->gpus;
  Check *check;
  if (gpus->driver)
    check = report_add(doctor->report, "driver", CHECK_OK, "for CUDA %d.%d, " DRIVER_SONAME,
                       gpus->driver / 1000, gpus->driver % 1000 / 10);
  else
    check = report_add(doctor->report, "driver", CHECK_ABSENT, "%s",
                       gpus->problem ? gpus->problem : "none");
  check->facts = schema_write(&kGpus, gpus);
  EACH (const Gpu, gpu, gpus->gpus)
    report_add(doctor->report, "GPU", CHECK_OK, "%s, sm_%d", gpu->name, gpu->arch);
  if (!gpus->gpus->len)
    report_add(doctor->report, "GPU", CHECK_ABSENT, "%s",
               gpus->driver && gpus->problem ? gpus->problem : "none");
}

static void check_daemon(const Doctor *doctor) {
  json_t *facts = services_status(doctor->caller->services);
  g_autoptr(DaemonStatus) daemon = schema_read(&kDaemonStatus, facts);
  Check *check = report_add(
      doctor->report, "daemon", CHECK_OK, "opkiln %s, process %d, %s", daemon->version, daemon->pid,
      daemon->socket && !daemon->private ? daemon->socket : "private to this command");
  check->facts = facts;
}

static void check_cache(const Doctor *doctor) {
  json_t *facts = storage_stats(doctor->caller->storage);
  g_autoptr(CacheStats) cache = schema_read(&kCacheStats, facts);
  g_autofree char *size = g_format_size_full(cache->size, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *most = g_format_size_full(cache->max_size, G_FORMAT_SIZE_IEC_UNITS);
  Check *check =
      report_add(doctor->report, "cache", cache->folder ? CHECK_OK : CHECK_WARNING, "%s of %s, %s",
                 size, most, cache->folder ? cache->folder : "not usable");
  check->facts = facts;
}

static char *why_no_gpu(const Doctor *doctor, const Trial *trial, const char **fix) {
  const char *visible = g_environ_getenv(doctor->caller->env, "CUDA_VISIBLE_DEVICES");
  const Gpus *gpus = doctor->gpus;
  int cuda = doctor->tensorflow->cuda_major;
  *fix = gpus->gpus->len ? "pip install 'tensorflow[and-cuda]'" : NULL;
  if (!cuda) return g_strdup("it is a CPU-only build");
  if (visible && !gpus->gpus->len && (gpus->driver || !*visible || *visible == '-')) {
    *fix = "unset CUDA_VISIBLE_DEVICES";
    return g_strdup_printf("CUDA_VISIBLE_DEVICES='%s' hides every GPU", visible);
  }
  if (!gpus->gpus->len) {
    *fix =
        "If the machine has one, install NVIDIA's driver, or start the container with --gpus all.";
    return g_strdup(gpus->problem ? gpus->problem : "the driver shows none");
  }
  if (!archs_driver_runs_release(gpus->driver, cuda) && archs_oldest_driver(cuda)) {
    *fix = "Update NVIDIA's driver, or install an older TensorFlow.";
    return g_strdup_printf("the driver is too old: CUDA %d needs release %d", cuda,
                           archs_oldest_driver(cuda));
  }
  g_autofree char *names = strings_join(trial->unloaded, ", ");
  if (trial->unloaded->len) return g_strdup_printf("it cannot load %s", names);
  *fix =
      "Read its reason: TF_CPP_MAX_VLOG_LEVEL=3 python -c 'import tensorflow as tf; "
      "tf.config.list_physical_devices()'";
  return g_strdup("it does not use the GPU that the driver shows");
}

static void check_visibility(const Doctor *doctor, const Trial *trial) {
  if (trial->gpus) {
    report_add(doctor->report, "GPU use", CHECK_OK, "TensorFlow sees %d GPU%s", trial->gpus,
               trial->gpus > 1 ? "s" : "");
    return;
  }
  const char *fix;
  g_autofree char *reason = why_no_gpu(doctor, trial, &fix);
  Check *check =
      report_add(doctor->report, "GPU use", doctor->gpus->driver ? CHECK_WARNING : CHECK_ABSENT,
                 "TensorFlow sees no GPU: %s", reason);
  check->fix = g_strdup(fix);
}

static BuiltLibrary *check_build(const Doctor *doctor, gboolean cuda) {
  g_autoptr(GError) error = NULL;
  BuiltLibrary *library = trial_build(doctor->caller, doctor->environment, cuda, &error);
  if (!library) {
    report_add_fault(doctor->report, "build", CHECK_ERROR, error);
    return NULL;
  }
  Check *check =
      report_add(doctor->report, "build", CHECK_OK, "a small op, %s%s (cache: %s)",
                 library->device_compiler ? "with a GPU kernel through " : "for the CPU",
                 kDeviceToolNames[library->device_compiler], kOriginNames[library->cache]);
  check->facts = schema_write(&kBuiltLibrary, library);
  return library;
}

static void check_run(const Doctor *doctor, const BuiltLibrary *library) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Trial) trial =
      trial_run(doctor->caller, environment_python(doctor->environment, NULL), library, &error);
  if (!trial) {
    report_add_fault(doctor->report, "run", CHECK_ERROR, error);
    return;
  }
  g_autofree char *devices = strings_join(trial->devices, ", ");
  Check *check = NULL;
  if (trial->failure) {
    check = report_add(doctor->report, "run", CHECK_ERROR, "%s", trial->failure);
    if (library) check->fix = g_strdup_printf("opkiln explain %s", library->path);
    check->log = g_strdup(trial->log);
  } else if (library) {
    check = report_add(doctor->report, "run", CHECK_OK,
                       "it loads, and gives the right numbers on %s", devices);
  }
  if (check) check->facts = schema_write(&kTrial, trial);
  check_visibility(doctor, trial);
}

static void hide_in_json(json_t *value) {
  if (json_is_string(value)) {
    g_autofree char *shown = secrets_hide(json_string_value(value));
    json_string_set_nocheck(value, shown);
  }
  const char *name;
  json_t *part;
  json_object_foreach (value, name, part) hide_in_json(part);
  for (size_t i = 0; i < json_array_size(value); i++) hide_in_json(json_array_get(value, i));
}

// The report repeats many variables, and people paste it in public.
static void hide_credentials(Reply *reply) {
  g_autofree char *shown = secrets_hide(reply->text->str);
  g_string_assign(reply->text, shown);
  hide_in_json(reply->data);
}

// It never fails: a part that does is a line of the report.
gboolean command_doctor(const Caller *caller, Environment *environment, Reply *reply,
                        G_GNUC_UNUSED GError **error) {
  g_autoptr(GPtrArray) report = report_new();
  g_autoptr(GError) gpu_error = NULL;
  g_autoptr(Gpus) none = gpus_new();
  const Gpus *gpus = environment_gpus(environment, &gpu_error);
  Doctor doctor = {
      .caller = caller, .environment = environment, .report = report, .gpus = gpus ? gpus : none};
  doctor.tensorflow = check_tensorflow(&doctor);
  gboolean has_compiler = check_compilers(&doctor);
  gboolean cuda = check_cuda(&doctor);
  if (gpus)
    check_gpus(&doctor);
  else
    report_add_fault(report, "driver", CHECK_ERROR, gpu_error);
  check_daemon(&doctor);
  check_cache(&doctor);
  g_autoptr(BuiltLibrary) library = NULL;
  if (doctor.tensorflow && has_compiler) library = check_build(&doctor, cuda);
  if (doctor.tensorflow) check_run(&doctor, library);
  report_reply(report, reply);
  hide_credentials(reply);
  return TRUE;
}
