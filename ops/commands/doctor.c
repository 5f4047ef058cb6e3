// `opkiln doctor`: every part that a build needs, and then a real build and run.
#include "base/files.h"
#include "ops/commands/commands.h"
#include "ops/commands/trial.h"

#define LABEL_WIDTH 14

// The oldest driver for each major release of CUDA.
static const struct { int cuda, driver; } kDrivers[] = {{10, 410}, {11, 450}, {12, 525}, {13, 580}};

typedef struct {
  const Caller *caller;
  Target *target;
  json_t *checks;
  int status;
} Doctor;

// `status` is "ok", "absent" (and not needed), "warning" or "error".
G_GNUC_PRINTF(5, 6)
static json_t *add_check(Doctor *doctor, const char *name, const char *status, const json_t *facts,
                         const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *summary = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  json_t *check = wire_object("name", name, "status", status, "summary", summary, "where",
                              wire_text(facts, "where"), NULL);
  if (facts) json_object_set_new(check, "facts", json_deep_copy(facts));
  json_array_append_new(doctor->checks, check);
  if (g_str_equal(status, "error")) doctor->status = MAX(doctor->status, 1);
  return check;
}

static json_t *add_fault(Doctor *doctor, const char *name, const char *status,
                         const GError *error) {
  g_autoptr(json_t) fault = fault_to_json(error);
  json_t *check = add_check(doctor, name, status, NULL, "%s", wire_text(fault, "message"));
  if (!g_str_equal(status, "absent")) wire_put(check, "fix", wire_text(fault, "fix"));
  wire_put(check, "log", wire_text(fault, "log"));
  if (g_str_equal(status, "error"))
    doctor->status = MAX(doctor->status, fault_exit_status(wire_text(fault, "kind")));
  return check;
}

static void add_passed_over(Doctor *doctor, json_t *check, const char *part) {
  g_autoptr(Strings) lines = wire_strings(target_passed_over(doctor->target), part);
  json_object_set_new(check, "passed_over", wire_list(lines));
}

static void check_python_on_path(Doctor *doctor, const json_t *python) {
  g_autofree char *other = caller_program(doctor->caller, "python");
  if (!other) other = caller_program(doctor->caller, "python3");
  if (!other || g_strcmp0(other, wire_text(python, "executable")) == 0) return;
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, other, "-c", "import sys; print(sys.prefix)", NULL);
  g_auto(ProcessResult) outcome = {0};
  if (!caller_ask(doctor->caller, argv, &outcome, NULL) || outcome.status != 0) return;
  g_autofree char *theirs = path_real(g_strchomp(outcome.out));
  g_autofree char *ours = path_real(wire_text(python, "prefix"));
  if (g_str_equal(theirs, ours)) return;
  json_t *check = add_check(doctor, "PATH", "warning", NULL,
                            "`%s` on PATH is %s, another environment than the one built for",
                            path_name(other), other);
  g_autofree char *fix = g_strdup_printf("Activate %s, or build for the other one with --python %s",
                                         wire_text(python, "prefix"), other);
  wire_put(check, "fix", fix);
}

static const json_t *check_environment(Doctor *doctor) {
  g_autoptr(GError) error = NULL;
  const json_t *python = target_python(doctor->target, &error);
  if (!python) {
    add_fault(doctor, "Python", "error", error);
    return NULL;
  }
  add_check(doctor, "Python", "ok", python, "%s, %s", wire_text(python, "version"),
            wire_text(python, "executable"));
  check_python_on_path(doctor, python);
  const json_t *tensorflow = target_tensorflow(doctor->target, &error);
  if (!tensorflow) {
    add_fault(doctor, "TensorFlow", "error", error);
    return NULL;
  }
  int cuda = (int)wire_number(tensorflow, "cuda_major");
  g_autofree char *build = cuda ? g_strdup_printf("for CUDA %d", cuda) : g_strdup("CPU only");
  add_check(doctor, "TensorFlow", "ok", tensorflow, "%s %s, %s", wire_text(tensorflow, "version"),
            build, wire_text(tensorflow, "folder"));
  add_check(doctor, "ABI", "ok", NULL, "_GLIBCXX_USE_CXX11_ABI=%d, C++%d, %s",
            (int)wire_number(tensorflow, "abi"), (int)wire_number(tensorflow, "standard"),
            wire_text(python, "libstdcxx") ? wire_text(python, "libstdcxx") : "no libstdc++ found");
  return tensorflow;
}

static gboolean check_compilers(Doctor *doctor) {
  g_autoptr(GError) error = NULL;
  const json_t *compiler = target_compiler(doctor->target, NULL, &error);
  json_t *check = compiler ? add_check(doctor, "compiler", "ok", compiler, "%s %s, %s",
                                       wire_text(compiler, "family"),
                                       wire_text(compiler, "version"), wire_text(compiler, "path"))
                           : add_fault(doctor, "compiler", "error", error);
  add_passed_over(doctor, check, "compiler");
  gboolean clang = g_strcmp0(wire_text(compiler, "family"), "clang") == 0;
  const json_t *gcc = clang ? target_compiler(doctor->target, "gcc", NULL) : NULL;
  if (gcc)
    add_check(doctor, "fallback", "ok", gcc, "gcc %s, %s", wire_text(gcc, "version"),
              wire_text(gcc, "path"));
  return compiler != NULL;
}

static gboolean check_device_compiler(Doctor *doctor, const char *name, const char *part,
                                      const json_t *(*find)(Target *, GError **),
                                      const char *if_absent) {
  g_autoptr(GError) error = NULL;
  const json_t *found = find(doctor->target, &error);
  const json_t *archs = json_object_get(found, "archs");
  json_t *check =
      found ? add_check(doctor, name, "ok", found, "%d.%d for sm_%d to sm_%d, %s",
                        (int)wire_number(found, "major"), (int)wire_number(found, "minor"),
                        (int)json_integer_value(json_array_get(archs, 0)),
                        (int)json_integer_value(json_array_get(archs, json_array_size(archs) - 1)),
                        wire_text(found, "path"))
            : add_fault(doctor, name, if_absent, error);
  add_passed_over(doctor, check, part);
  return found != NULL;
}

// Whether device code can be built. What is absent is an error only where there is a GPU to use.
static gboolean check_cuda(Doctor *doctor, gboolean gpu_build, gboolean has_gpu) {
  const char *if_absent = has_gpu ? "error" : "warning";
  if (!gpu_build) if_absent = "absent";
  g_autoptr(GError) error = NULL;
  const json_t *headers = target_cuda_headers(doctor->target, &error);
  int version = (int)wire_number(headers, "version");
  g_autoptr(Strings) folders = wire_strings(headers, "includes");
  json_t *check =
      headers ? add_check(doctor, "CUDA headers", "ok", headers, "%d.%d, %s", version / 1000,
                          version % 1000 / 10, folders->len ? (char *)folders->pdata[0] : "")
              : add_fault(doctor, "CUDA headers", if_absent, error);
  add_passed_over(doctor, check, "cuda_headers");
  if (gpu_build && target_nvcc(doctor->target, NULL)) if_absent = "warning";
  gboolean nvrtc = check_device_compiler(doctor, "NVRTC", "nvrtc", target_nvrtc, if_absent);
  gboolean nvcc = check_device_compiler(doctor, "nvcc", "nvcc", target_nvcc, "absent");
  return gpu_build && headers && (nvrtc || nvcc);
}

static void check_gpus(Doctor *doctor, const json_t *gpus) {
  int driver = (int)wire_number(gpus, "driver");
  const char *problem = wire_text(gpus, "problem");
  if (driver)
    add_check(doctor, "driver", "ok", gpus, "for CUDA %d.%d, libcuda.so.1", driver / 1000,
              driver % 1000 / 10);
  else
    add_check(doctor, "driver", "absent", gpus, "%s", problem ? problem : "none");
  size_t i;
  const json_t *gpu;
  json_array_foreach (json_object_get(gpus, "gpus"), i, gpu)
    add_check(doctor, "GPU", "ok", NULL, "%s, sm_%d", wire_text(gpu, "name"),
              (int)wire_number(gpu, "arch"));
  if (i == 0) add_check(doctor, "GPU", "absent", NULL, "%s", driver && problem ? problem : "none");
}

static void check_services(Doctor *doctor) {
  g_autoptr(json_t) daemon = services_status(doctor->caller->services);
  const char *socket = wire_flag(daemon, "private") ? NULL : wire_text(daemon, "socket");
  add_check(doctor, "daemon", "ok", daemon, "opkiln %s, process %d, %s",
            wire_text(daemon, "version"), (int)wire_number(daemon, "pid"),
            socket ? socket : "private to this command");
  g_autoptr(json_t) cache = storage_stats(doctor->caller->storage);
  g_autofree char *size = g_format_size_full(wire_number(cache, "size"), G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *most =
      g_format_size_full(wire_number(cache, "max_size"), G_FORMAT_SIZE_IEC_UNITS);
  const char *folder = wire_text(cache, "folder");
  add_check(doctor, "cache", folder ? "ok" : "warning", cache, "%s of %s, %s", size, most,
            folder ? folder : "not usable");
}

static char *why_no_gpu(const Doctor *doctor, int cuda, const json_t *gpus, const json_t *run,
                        const char **fix) {
  const char *visible = g_environ_getenv(doctor->caller->env, "CUDA_VISIBLE_DEVICES");
  const char *problem = wire_text(gpus, "problem");
  int driver = (int)wire_number(gpus, "driver");
  gboolean has_gpu = json_array_size(json_object_get(gpus, "gpus")) > 0;
  *fix = has_gpu ? "pip install 'tensorflow[and-cuda]'" : NULL;
  if (!cuda) return g_strdup("it is a CPU-only build");
  if (visible && !has_gpu && (driver || !*visible || *visible == '-')) {
    *fix = "unset CUDA_VISIBLE_DEVICES";
    return g_strdup_printf("CUDA_VISIBLE_DEVICES='%s' hides every GPU", visible);
  }
  if (!has_gpu) {
    *fix =
        "If the machine has one, install NVIDIA's driver, or start the container with --gpus all.";
    return g_strdup(problem ? problem : "the driver shows none");
  }
  for (size_t i = 0; i < G_N_ELEMENTS(kDrivers); i++) {
    if (kDrivers[i].cuda != cuda || driver / 1000 >= cuda) continue;
    *fix = "Update NVIDIA's driver, or install an older TensorFlow.";
    return g_strdup_printf("the driver is too old: CUDA %d needs release %d", cuda,
                           kDrivers[i].driver);
  }
  g_autoptr(Strings) unloaded = wire_strings(run, "unloaded");
  g_autofree char *names = strings_join(unloaded, ", ");
  if (unloaded->len) return g_strdup_printf("it cannot load %s", names);
  *fix =
      "Read its reason: TF_CPP_MAX_VLOG_LEVEL=3 python -c 'import tensorflow as tf; "
      "tf.config.list_physical_devices()'";
  return g_strdup("it passes over the GPU that the driver shows");
}

static void check_visibility(Doctor *doctor, int cuda, const json_t *gpus, const json_t *run) {
  int seen = (int)wire_number(run, "gpus");
  if (seen) {
    add_check(doctor, "GPU use", "ok", NULL, "TensorFlow sees %d GPU%s", seen, seen > 1 ? "s" : "");
    return;
  }
  const char *fix;
  g_autofree char *reason = why_no_gpu(doctor, cuda, gpus, run, &fix);
  const char *status = wire_number(gpus, "driver") ? "warning" : "absent";
  wire_put(add_check(doctor, "GPU use", status, NULL, "TensorFlow sees no GPU: %s", reason), "fix",
           fix);
}

static json_t *check_build(Doctor *doctor, gboolean cuda) {
  g_autoptr(GError) error = NULL;
  json_t *library = trial_build(doctor->caller, doctor->target, cuda, &error);
  const char *compiler = wire_text(library, "device_compiler");
  if (library)
    add_check(doctor, "build", "ok", library, "a small op, %s%s (cache: %s)",
              compiler ? "with a GPU kernel through " : "for the CPU", compiler ? compiler : "",
              wire_text(library, "cache"));
  else
    add_fault(doctor, "build", "error", error);
  return library;
}

static void check_run(Doctor *doctor, int cuda, const json_t *gpus, const json_t *library) {
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) run = trial_run(doctor->caller, doctor->target, library, &error);
  if (!run) {
    add_fault(doctor, "run", "error", error);
    return;
  }
  g_autoptr(Strings) devices = wire_strings(run, "devices");
  g_autofree char *list = strings_join(devices, ", ");
  if (wire_text(run, "failure")) {
    json_t *check = add_check(doctor, "run", "error", run, "%s", wire_text(run, "failure"));
    g_autofree char *fix = g_strdup_printf("opkiln explain %s", wire_text(library, "path"));
    wire_put(check, "fix", fix);
    wire_put(check, "log", wire_text(run, "log"));
  } else if (library) {
    add_check(doctor, "run", "ok", run, "it loads, and gives the right numbers on %s", list);
  }
  check_visibility(doctor, cuda, gpus, run);
}

static void print_below(GString *text, const char *label, const char *value) {
  g_autoptr(Strings) lines = strings_split(value, "\n");
  EACH (const char, line, lines)
    g_string_append_printf(text, "%*s%s%s\n", LABEL_WIDTH + 9, "",
                           line == lines->pdata[0] ? label : "", line);
}

static char *print_checks(const Doctor *doctor) {
  GString *text = g_string_new(NULL);
  size_t i;
  const json_t *check;
  json_array_foreach (doctor->checks, i, check) {
    const char *summary = wire_text(check, "summary");
    g_string_append_printf(text, "%-9s%-*s%.*s\n", wire_text(check, "status"), LABEL_WIDTH,
                           wire_text(check, "name"), (int)strcspn(summary, "\n"), summary);
    print_below(text, "", strchr(summary, '\n'));
    print_below(text, "found through: ", wire_text(check, "where"));
    g_autoptr(Strings) passed = wire_strings(check, "passed_over");
    EACH (const char, line, passed)
      if (!strstr(summary, line)) print_below(text, "passed over: ", line);
    print_below(text, "fix: ", wire_text(check, "fix"));
    print_below(text, "log: ", wire_text(check, "log"));
  }
  g_string_append(text, doctor->status ? "\nSomething needs fixing: see the errors above.\n"
                                       : "\nopkiln can build and run ops here.\n");
  return g_string_free(text, FALSE);
}

json_t *command_doctor(const Caller *caller, GError **error) {
  (void)error;  // a part that fails is a line of the report
  g_autoptr(Target) target = target_new(caller);
  g_autoptr(json_t) checks = json_array();
  Doctor doctor = {caller, target, checks};
  const json_t *tensorflow = check_environment(&doctor);
  int cuda = (int)wire_number(tensorflow, "cuda_major");
  gboolean has_compiler = check_compilers(&doctor);
  g_autoptr(GError) gpu_error = NULL;
  const json_t *gpus = target_gpus(target, &gpu_error);
  gboolean device =
      check_cuda(&doctor, cuda > 0, json_array_size(json_object_get(gpus, "gpus")) > 0);
  if (gpus)
    check_gpus(&doctor, gpus);
  else
    add_fault(&doctor, "driver", "error", gpu_error);
  check_services(&doctor);
  g_autoptr(json_t) library = tensorflow && has_compiler ? check_build(&doctor, device) : NULL;
  if (tensorflow) check_run(&doctor, cuda, gpus, library);

  g_autofree char *text = print_checks(&doctor);
  json_t *result = wire_object("text", text, NULL);
  json_object_set_new(result, "data", json_pack("{sbsO}", "ok", !doctor.status, "checks", checks));
  json_object_set_new(result, "status", json_integer(doctor.status));
  return result;
}
