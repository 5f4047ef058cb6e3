#include "ops/diagnose/examine.h"

#include "ops/diagnose/companion.h"
#include "ops/diagnose/device_code.h"
#include "ops/diagnose/diagnose.h"
#include "ops/diagnose/linkage.h"
#include "ops/elf/fatbin.h"
#include "ops/toolchain/archs.h"

void examination_free(Examination *examination) {
  g_ptr_array_unref(examination->findings);
  g_ptr_array_unref(examination->missing);
  g_ptr_array_unref(examination->archs);
  g_free(examination);
}

const Finding *examination_error(const Examination *examination) {
  EACH (const Finding, finding, examination->findings)
    if (finding->severity == SEVERITY_ERROR) return finding;
  return NULL;
}

// The GPUs that --arch names. They are another machine's, so any driver is assumed to be new
// enough.
static Gpus *named_gpus(const Strings *words, GError **error) {
  g_autoptr(Gpus) gpus = gpus_new();
  gpus->driver = G_MAXINT;
  EACH (const char, word, words) {
    if (g_str_equal(word, "native")) continue;
    g_autofree char *name = archs_parse(word, error);
    if (!name) return NULL;
    Gpu *gpu = gpu_new();
    gpu->name = g_strdup("GPU of --arch");
    gpu->arch = archs_number(name);
    g_ptr_array_add(gpus->gpus, gpu);
  }
  return g_steal_pointer(&gpus);
}

static void check_streams(const char *path, Findings *findings) {
  g_autofree char *evidence = diagnose_default_stream(path);
  if (!evidence) return;
  Finding *finding = finding_add(
      findings, "default-stream",
      "Rebuild it with fences around that work: opkiln build SOURCES -o LIBRARY.so\nOr give every "
      "launch and copy the stream " OP_STREAM ".",
      "the library works on CUDA's default stream and has no fences; that can race with "
      "TensorFlow's own stream and give wrong numbers without an error");
  finding_detail(finding, "%s", evidence);
  finding->severity = SEVERITY_WARNING;
}

static void check_builder(const char *path, Findings *findings) {
  if (!diagnose_is_unsafe_build(path)) return;
  finding_add(findings, "unsafe-build", REBUILD,
              "the library was built by a release of opkiln that could miscompile CUDA")
      ->severity = SEVERITY_WARNING;
}

static void check_linkage(Loader *loader, const char *path, Examination *examination) {
  Findings *findings = examination->findings;
  linkage_check(loader, examination->missing, findings);
  // Two runtimes are a risk and not a certain failure: TensorFlow's may forward to the same one.
  Finding *two_runtimes = findings_get(findings, "two-runtimes");
  if (two_runtimes) two_runtimes->severity = SEVERITY_WARNING;
  examination->loads = !examination_error(examination);
  companion_advise(path, findings);
}

Examination *examine_library(const Caller *caller, Environment *environment, const char *path,
                             GError **error) {
  const Strings *words = caller->options->arch;
  g_autoptr(Gpus) named = named_gpus(words, error);
  g_autoptr(ElfFile) library = named ? elf_file_read(path, error) : NULL;
  g_autoptr(Loader) loader = library ? loader_new(caller, environment, path, error) : NULL;
  if (!loader) return NULL;
  g_autoptr(GPtrArray) code = fatbin_read(library);
  Examination *examination = g_new(Examination, 1);
  *examination = (Examination){
      .findings = findings_new(), .missing = strings_new(), .archs = device_code_archs(code)};
  check_linkage(loader, path, examination);
  gboolean native = code->len && (!named->gpus->len || strings_has(words, "native"));
  const Gpus *visible = native ? environment_gpus(environment, NULL) : NULL;
  device_code_check(code, named, examination->findings);
  device_code_check(code, visible, examination->findings);
  examination->gpu_checked = named->gpus->len || (visible && visible->gpus->len);
  check_builder(path, examination->findings);
  check_streams(path, examination->findings);
  return examination;
}
