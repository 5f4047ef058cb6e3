#include <dlfcn.h>

#include "ops/diagnose/compiler_error.h"
#include "ops/diagnose/device_code.h"
#include "ops/diagnose/symptom.h"
#include "ops/elf/fatbin.h"
#include "ops/tensorflow/spelling.h"
#include "ops/toolchain/packages.h"

static void test_hash_lookup_agrees_with_the_symbol_table(void) {
  Dl_info info;
  g_assert_true(dladdr(dlsym(RTLD_NEXT, "elf_begin"), &info));
  g_autoptr(ElfFile) file = elf_file_open(info.dli_fname, NULL);
  g_assert_cmpstr(elf_file_soname(file), ==, "libelf.so.1");
  g_autoptr(Strings) defined = elf_file_defined(file);
  g_autoptr(Strings) undefined = elf_file_undefined(file);
  g_assert_true(strings_has(defined, "elf_begin") && strings_has(undefined, "malloc"));
  EACH (const char, name, defined) g_assert_true(elf_file_exports(file, name));
  EACH (const char, name, undefined) g_assert_false(elf_file_exports(file, name));
  g_assert_true(elf_file_exports_version(file, "elf_begin", "ELFUTILS_1.0"));
  g_assert_false(elf_file_exports_version(file, "elf_begin", "ELFUTILS_99"));
}

static void test_differences(void) {
  static const struct {
    const char *wanted, *offered;
    int difference;
  } kPairs[] = {
      {"_ZN10tensorflow1A1fEv", "_ZN10tensorflow1A1fB5cxx11Ev", DIFFERS_IN_ABI},
      {"_ZN3tsl1fESs", "_ZN3tsl1fENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
       DIFFERS_IN_ABI},
      {"_ZN3tsl1fEN4absl5lts_111string_viewE",
       "_ZN3tsl1fESt17basic_string_viewIcSt11char_traitsIcEE", DIFFERS_IN_STANDARD},
      {"_ZN4absl5lts_11A1fEv", "_ZN4absl5lts_21A1fEv", DIFFERS_IN_RELEASE},
      {"_ZN10tensorflow1A1fEv", "_ZN3tsl1A1fB5cxx11Ev", DIFFERS_IN_RELEASE | DIFFERS_IN_ABI},
      {"_ZN3tsl1fIiLi0EEEvT_", "_ZN3tsl1fIiTnNSt9enable_ifILb1EiE4typeELi0EEEvT_",
       DIFFERS_IN_MANGLING},
      {"_ZN3tsl1fEi", "_ZN3tsl1fEl", DIFFERS_IN_SIGNATURE},
  };
  g_autoptr(GString) one = g_string_new(NULL);
  g_autoptr(GString) other = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(kPairs); i++) {
    spelling_key(kPairs[i].wanted, one);
    spelling_key(kPairs[i].offered, other);
    g_assert_cmpstr(one->str, ==, other->str);
    g_assert_cmpint(spelling_compare(kPairs[i].wanted, kPairs[i].offered), ==,
                    kPairs[i].difference);
    g_assert_cmpint(spelling_compare(kPairs[i].offered, kPairs[i].wanted), ==,
                    kPairs[i].difference);
  }
}

static void test_traces(void) {
  static const char *const kOutputs[][2] = {
      {"w.cc:1:1: warning: an error\nIn file included from /i/a:6,\n                 from "
       "op.cc:1:\n"
       "/i/b:2:3:   required from 'void f()'\nop.cc:9:4:   required from here\n/i/c:4:5: error: "
       "bad\n"
       "op.cc:20:1: error: later\n",
       "/i/c:4 /i/b:2 op.cc:9 #/i/a:6 #op.cc:1"},
      {"In file included from op.cc:1:\n/i/c:4:5: error: bad\n"
       "op.cc:9:4: note: in instantiation of function 'f' requested here\n"
       "op.cc:3:1: note: candidate\n",
       "/i/c:4 op.cc:9 #op.cc:1"},
      {"/i/c(4): error: bad\n  detected during instantiation of \"f\" at line 9 of a (1).cu\n",
       "/i/c:4 a (1).cu:9"},
      {"<names>(4): error #20-D: bad\n  detected during instantiation of \"f\"\nop.cu(9): here\n",
       "<names>:4 op.cu:9"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kOutputs); i++) {
    g_autoptr(CompilerError) error = compiler_error_parse(kOutputs[i][0]);
    g_autoptr(Strings) places = strings_new();
    EACH (const Place, place, error->places)
      strings_printf(places, "%s%s:%d", place->include ? "#" : "", place->file, place->line);
    g_autofree char *trace = strings_join(places, " ");
    g_assert_cmpstr(error->message, ==, "bad");
    g_assert_cmpstr(trace, ==, kOutputs[i][1]);
  }
}

static void test_mistakes_are_not_retried(void) {
  g_assert_true(symptom_is_clang_only("missing 'typename' prior to dependent type name 'T::A'"));
  g_assert_false(symptom_is_clang_only("use of undeclared identifier 'valeu'"));
  g_assert_false(symptom_is_clang_only("expected ';' after expression"));
}

// The cause that a GPU finds with one image, or "".
static char *cause_for(int kind, int arch, guint32 flags, const char *payload, int gpu,
                       int driver) {
  guint32 words[32] = {0xba55ed50, 16 << 16, 112, 0, kind, 64, 48, [11] = arch, [14] = flags};
  g_strlcpy((char *)&words[20], payload, 48);
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  Gpu one = {.name = "", .arch = gpu};
  g_ptr_array_add(list, &one);
  const Gpus *gpus = &(Gpus){.driver = driver, .gpus = list};
  g_autoptr(Findings) findings = findings_new();
  for (size_t size = 0; size < sizeof words; size++) {
    g_autoptr(GPtrArray) cut_short = fatbin_parse((const char *)words, size);
    g_assert_cmpuint(cut_short->len, ==, 0);
  }
  g_autoptr(GPtrArray) code = fatbin_parse((const char *)words, sizeof words);
  device_code_check(code, gpus, findings);
  const Finding *finding = strings_item(findings, 0);
  return g_strdup(finding ? finding->cause : "");
}

static void test_gpu_code(void) {
  static const struct {
    int kind, arch;
    guint32 flags;
    const char *payload;
    int gpu, driver;
    const char *cause;
  } kCases[] = {
      {2, 80, 0, "\177ELF.text.k", 89, 11000, ""},
      {2, 86, 0, "\177ELF.text.k", 80, 11000, "no-gpu-code"},
      {2, 80, 0, "\177ELF.text.k", 90, 12000, "no-gpu-code"},
      {2, 80, 0, "\177ELF with no kernel", 90, 12000, ""},
      {2, 100, 0x100000, "\177ELF.text.k", 103, 13000, "no-gpu-code"},
      {1, 100, 0x200000, ".version 8.8", 120, 13000, "no-gpu-code"},
      {1, 52, 0, ".version 8.5", 90, 12050, ""},
      {1, 52, 0, ".version 8.7", 90, 12060, "ptx-too-new"},
      {1, 90, 0, ".version 7.8", 80, 12060, "no-gpu-code"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kCases); i++) {
    g_autofree char *cause = cause_for(kCases[i].kind, kCases[i].arch, kCases[i].flags,
                                       kCases[i].payload, kCases[i].gpu, kCases[i].driver);
    g_assert_cmpstr(cause, ==, kCases[i].cause);
  }
}

static void test_only_wheels_that_exist_are_named(void) {
  static const struct {
    const char *header;
    int cuda;
    const char *command;
  } kCases[] = {
      {"cublasLt.h", 12, "python -m pip install nvidia-cublas-cu12"},
      {"cublasLt.h", 13, "python -m pip install nvidia-cublas"},
      {"cudnn.h", 13, "python -m pip install nvidia-cudnn-cu13"},
      {"crt/host_config.h", 13, "python -m pip install nvidia-cuda-crt"},
      {"cufft.h", 10, "Install cuFFT for CUDA 10 from NVIDIA, and set CUDA_HOME to its folder."},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kCases); i++) {
    g_autofree char *command =
        package_install_command(package_of_header(kCases[i].header), NULL, kCases[i].cuda);
    g_assert_cmpstr(command, ==, kCases[i].command);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/diagnose/hash", test_hash_lookup_agrees_with_the_symbol_table);
  g_test_add_func("/diagnose/differences", test_differences);
  g_test_add_func("/diagnose/traces", test_traces);
  g_test_add_func("/diagnose/mistakes", test_mistakes_are_not_retried);
  g_test_add_func("/diagnose/gpu-code", test_gpu_code);
  g_test_add_func("/diagnose/wheels", test_only_wheels_that_exist_are_named);
  return g_test_run();
}
