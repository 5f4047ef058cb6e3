#include <stdlib.h>

#include "base/endpoint.h"
#include "base/files.h"
#include "ops/tensorflow/parts.h"

// The folders, below a root, in which NVIDIA's wheels, conda, toolkits and Debian put things.
#define WHEELS \
  "cuda_runtime cuda_nvcc cuda_nvrtc cuda_cccl cublas cudnn cufft curand cusolver cusparse nccl"
#define LIBRARY_DIRS                                                               \
  "lib64 lib lib/x86_64-linux-gnu lib/aarch64-linux-gnu targets/x86_64-linux/lib " \
  "targets/sbsa-linux/lib"
#define INCLUDE_DIRS "include targets/x86_64-linux/include targets/sbsa-linux/include"
#define BUNDLED "third_party/gpus/cuda"

// One place where CUDA may be installed. The wheels of CUDA 11 and 12 spread it over several roots.
static void add_place(json_t *places, const char *where, const char *folder, const char *below) {
  if (!folder) return;
  json_t *place = wire_object("where", where, NULL);
  g_autoptr(Strings) roots = strings_new();
  g_autoptr(Strings) parts = strings_split(below, " ");
  EACH (const char, part, parts) g_ptr_array_add(roots, g_canonicalize_filename(part, folder));
  json_object_set_new(place, "roots", wire_list(roots));
  json_array_append_new(places, place);
}

static void add_wheels(json_t *places, const char *where, const char *site) {
  g_autofree char *nvidia = g_build_filename(site, "nvidia", NULL);
  if (!files_exist(nvidia, NULL)) return;
  add_place(places, where, nvidia, WHEELS);
  add_place(places, where, nvidia, "cu13");
}

static void add_variable(json_t *places, const Caller *caller, const char *name) {
  const char *value = caller_variable(caller, name);
  g_autofree char *folder = value ? path_absolute(caller->cwd, value) : NULL;
  add_place(places, name, folder, ".");
}

json_t *cuda_find_places(const Caller *caller, Target *target, GError **error) {
  const json_t *tensorflow = target_tensorflow(target, error);
  if (!tensorflow) return NULL;
  const json_t *python = target_python(target, NULL);
  json_t *places = json_array();
  g_autoptr(Strings) sites = wire_strings(python, "sites");
  EACH (const char, site, sites) add_wheels(places, "the Python environment's wheels", site);
  if (files_exist(wire_text(python, "prefix"), "conda-meta"))
    add_place(places, "the conda environment", wire_text(python, "prefix"), ".");
  add_variable(places, caller, "CUDA_HOME");
  add_variable(places, caller, "CUDA_PATH");
  g_autofree char *own = endpoint_sibling("..");
  g_autoptr(Strings) own_sites = files_glob(own, "lib/python3*/site-packages");
  EACH (const char, site, own_sites) add_wheels(places, "opkiln's own environment", site);
  g_autofree char *nvcc = caller_program(caller, "nvcc");
  g_autofree char *real = nvcc ? path_real(nvcc) : NULL;
  add_place(places, "nvcc on PATH", real, "../..");
  // A CUDA_HOME that is set says where the toolkit is, and so where it is not.
  if (!caller_variable(caller, "CUDA_HOME")) {
    add_place(places, "/usr/local/cuda", "/usr/local/cuda", ".");
    add_place(places, "the system", "/usr", ".");
  }
  json_t *question = wire_object("tensorflow", wire_text(tensorflow, "include"), NULL);
  json_object_set_new(question, "places", places);
  json_object_set(question, "major", json_object_get(tensorflow, "cuda_major"));
  memo_add_variables(question, caller, "LD_LIBRARY_PATH");
  return question;
}

// The existing folders among each of a place's roots joined with each of `below`.
static Strings *place_folders(Memo *memo, const json_t *place, const char *below) {
  g_autoptr(Strings) roots = wire_strings(place, "roots");
  g_autoptr(Strings) parts = strings_split(below, " ");
  g_autoptr(Strings) real = strings_new();
  Strings *folders = strings_new();
  EACH (const char, root, roots) {
    if (!memo_witness(memo, root, NULL)) continue;
    EACH (const char, part, parts) {
      g_autofree char *folder = g_build_filename(root, part, NULL);
      g_autofree char *resolved = path_real(folder);
      if (!files_exist(folder, NULL) || strings_has(real, resolved)) continue;
      memo_witness(memo, folder, NULL);
      strings_add(real, resolved);
      strings_add(folders, folder);
    }
  }
  return folders;
}

static const char *folder_with(const Strings *folders, const char *name) {
  EACH (const char, folder, folders)
    if (files_exist(folder, name)) return folder;
  return NULL;
}

static int header_version(Memo *memo, const Strings *includes) {
  const char *folder = folder_with(includes, "cuda_runtime_api.h");
  if (!memo_witness(memo, folder, "cuda_runtime_api.h")) return 0;
  g_autofree char *path = g_build_filename(folder, "cuda_runtime_api.h", NULL);
  g_autofree char *text = files_read(path, NULL, NULL);
  const char *at = text ? strstr(text, "#define CUDART_VERSION") : NULL;
  return at ? (int)strtol(at + strlen("#define CUDART_VERSION"), NULL, 10) : 0;
}

// /usr/include is the compiler's own, and naming it again would break #include_next.
static void add_includes(Strings *all, const Strings *includes) {
  EACH (const char, folder, includes) {
    g_autofree char *cccl = g_build_filename(folder, "cccl", NULL);
    if (!g_str_equal(folder, "/usr/include")) strings_add_once(all, folder);
    if (files_exist(cccl, NULL)) strings_add_once(all, cccl);
  }
}

static void G_GNUC_PRINTF(2, 3) pass_over(json_t *answer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  json_t *list = json_object_get(answer, "passed_over");
  if (!wire_contains(list, reason)) wire_append(list, reason);
}

// TensorFlow's own copy comes first where it has one, since that is what it was built with. Other
// places of the same major version follow, for the libraries that it lacks.
static json_t *search_headers(Memo *memo, GError **error) {
  (void)error;
  json_t *answer = json_pack("{s[]}", "passed_over");
  g_autoptr(json_t) places = json_array();
  add_place(places, "TensorFlow's own copy", wire_text(memo->question, "tensorflow"), BUNDLED);
  json_array_extend(places, json_object_get(memo->question, "places"));
  g_autoptr(Strings) all = strings_new();
  g_autoptr(Strings) library_dirs = strings_new();
  int major = (int)wire_number(memo->question, "major");
  size_t i;
  json_t *place;
  json_array_foreach (places, i, place) {
    g_autoptr(Strings) includes =
        place_folders(memo, place, i ? INCLUDE_DIRS : "include cub thrust libcudacxx/include");
    int version = header_version(memo, includes);
    const char *where = wire_text(place, "where");
    if (version && major && version / 1000 != major) {
      pass_over(answer, "%s: CUDA %d, and TensorFlow was built with CUDA %d", where, version / 1000,
                major);
      continue;
    }
    gboolean whole = version && folder_with(includes, "crt/host_config.h");
    if (whole && !wire_text(answer, "where")) {
      wire_put(answer, "where", where);
      json_object_set_new(answer, "version", json_integer(version));
      major = version / 1000;
    } else if (version && !wire_text(answer, "where")) {
      pass_over(answer, "%s: the crt/ headers are missing", where);
      continue;
    }
    g_autoptr(Strings) libraries = place_folders(memo, place, LIBRARY_DIRS);
    strings_add_all(library_dirs, libraries);
    if (version) add_includes(all, includes);
  }
  json_object_set_new(answer, "includes", wire_list(all));
  json_object_set_new(answer, "library_dirs", wire_list(library_dirs));
  return answer;
}

// Asks one candidate about itself. The answer has a "problem" where it is of no use.
typedef json_t *(*Describe)(Memo *memo, const char *path, GError **error);

static json_t *describe_nvrtc(Memo *memo, const char *path, GError **error) {
  return worker_ask(memo->caller, "nvrtc-info", path, error);
}

static json_t *describe_nvcc(Memo *memo, const char *path, GError **error) {
  g_auto(ProcessResult) version = {0};
  g_auto(ProcessResult) codes = {0};
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, path, "--version", NULL);
  if (!caller_ask(memo->caller, argv, &version, error)) return NULL;
  g_ptr_array_set_size(argv, 1);
  strings_add(argv, "--list-gpu-code");
  if (!caller_ask(memo->caller, argv, &codes, error)) return NULL;
  char *release = strstr(version.out, "release ");
  if (!release || codes.status)
    return wire_object("problem", "it is no nvcc of CUDA 11.1 or later", NULL);
  long major = strtol(release + strlen("release "), &release, 10);
  json_t *archs = json_array();
  for (const char *at = codes.out; (at = strstr(at, "sm_")); at++)
    json_array_append_new(archs, json_integer(strtol(at + 3, NULL, 10)));
  json_t *found = json_pack("{sI sI so}", "major", (json_int_t)major, "minor",
                            (json_int_t)strtol(release + !!*release, NULL, 10), "archs", archs);
  wire_put(found, "report", version.out);
  return found;
}

// Takes the first candidate of TensorFlow's major version, or else the first that the driver can
// run.
static json_t *search_tool(Memo *memo, const char *below, const char *pattern, Describe describe,
                           GError **error) {
  g_autoptr(json_t) answer = json_pack("{s[]}", "passed_over");
  gint64 driver = wire_number(memo->question, "driver") / 1000;
  gint64 wanted = wire_number(memo->question, "major");
  g_autoptr(json_t) best = NULL;
  size_t i;
  json_t *place;
  json_array_foreach (json_object_get(memo->question, "places"), i, place) {
    g_autoptr(Strings) folders = place_folders(memo, place, below);
    EACH (const char, folder, folders) {
      g_autoptr(Strings) paths = files_glob(folder, pattern);
      if (!paths->len || (best && wire_number(best, "major") == wanted)) continue;
      const char *path = paths->pdata[0];
      memo_witness(memo, path, NULL);
      g_autoptr(json_t) found = describe(memo, path, error);
      if (!found) return NULL;
      gint64 major = wire_number(found, "major");
      if (wire_text(found, "problem")) {
        memo->forget = TRUE;
        pass_over(answer, "%s: %s", path, wire_text(found, "problem"));
      } else if (driver && major > driver) {
        pass_over(answer, "%s: CUDA %d, and the driver runs up to CUDA %d", path, (int)major,
                  (int)driver);
      } else if (!best || major == wanted) {
        g_autoptr(Strings) folders_beside = place_folders(memo, place, INCLUDE_DIRS);
        g_autoptr(Strings) includes = strings_new();
        if (header_version(memo, folders_beside) &&
            folder_with(folders_beside, "crt/host_config.h"))
          add_includes(includes, folders_beside);
        json_object_set_new(found, "includes", wire_list(includes));
        wire_put(found, "path", path);
        wire_put(found, "where", wire_text(place, "where"));
        json_decref(best);
        best = g_steal_pointer(&found);
      }
    }
  }
  if (!best) return g_steal_pointer(&answer);
  g_autofree char *digest = storage_file_digest(memo->caller->storage, wire_text(best, "path"));
  g_autofree char *whole = g_strconcat(digest ? digest : "", wire_text(best, "report"), NULL);
  g_autofree char *identity = storage_digest(whole, strlen(whole));
  wire_put(best, "identity", identity);
  json_object_del(best, "report");
  json_object_update(answer, best);
  return g_steal_pointer(&answer);
}

static json_t *search_nvrtc(Memo *memo, GError **error) {
  return search_tool(memo, LIBRARY_DIRS, "libnvrtc.so.[0-9]*", describe_nvrtc, error);
}

static json_t *search_nvcc(Memo *memo, GError **error) {
  return search_tool(memo, "bin", "nvcc", describe_nvcc, error);
}

static json_t *find(const Caller *caller, Target *target, MemoFunction search, FaultKind kind,
                    const char *what, json_t *passed_over, GError **error) {
  g_autoptr(json_t) question = json_copy((json_t *)target_cuda_places(target, error));
  const json_t *gpus =
      question && kind != FAULT_NO_CUDA_HEADERS ? target_gpus(target, error) : NULL;
  if (!question || (!gpus && kind != FAULT_NO_CUDA_HEADERS)) return NULL;
  json_object_set(question, "driver", json_object_get(gpus, "driver"));
  g_autoptr(json_t) answer = memo_ask(caller, what, question, search, NULL, error);
  if (!answer) return NULL;
  g_autoptr(Strings) reasons = wire_strings(answer, "passed_over");
  json_array_extend(passed_over, json_object_get(answer, "passed_over"));
  json_object_del(answer, "passed_over");
  if (wire_text(answer, "where")) return g_steal_pointer(&answer);

  int major = (int)wire_number(question, "major");
  const char *python = wire_text(target_python(target, NULL), "executable");
  g_autofree char *fix =
      kind == FAULT_NO_NVCC
          ? g_strdup_printf(
                "%s -m pip install nvidia-cuda-nvcc nvidia-cuda-cccl (CUDA 13, for drivers from "
                "580), or: conda install -c conda-forge cuda-nvcc=%d",
                python, MAX(major, 12))
      : major && major < 11
          ? g_strdup_printf(
                "Set CUDA_HOME to a CUDA %d toolkit, or build the CPU kernels alone with --cpu.",
                major)
          : g_strdup_printf("%s -m pip install 'opkiln[cu%d]', or set CUDA_HOME to a CUDA toolkit",
                            python, major ? major : 12);
  g_autofree char *why = strings_join(reasons, "; ");
  fault_set(error, kind, fix, "found no %s%s%s%s", what, *why ? " (" : "", why, *why ? ")" : "");
  return NULL;
}

json_t *cuda_find_headers(const Caller *caller, Target *target, json_t *passed_over,
                          GError **error) {
  return find(caller, target, search_headers, FAULT_NO_CUDA_HEADERS, "CUDA headers", passed_over,
              error);
}

json_t *cuda_find_nvrtc(const Caller *caller, Target *target, json_t *passed_over, GError **error) {
  return find(caller, target, search_nvrtc, FAULT_NO_NVRTC, "NVRTC", passed_over, error);
}

json_t *cuda_find_nvcc(const Caller *caller, Target *target, json_t *passed_over, GError **error) {
  return find(caller, target, search_nvcc, FAULT_NO_NVCC, "nvcc", passed_over, error);
}
