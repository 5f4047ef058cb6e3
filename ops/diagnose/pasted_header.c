// A header that a project's own build did not find. Unlike opkiln's, such a build may lack any
// flag.
#include "base/pattern.h"
#include "ops/diagnose/absent_header.h"
#include "ops/diagnose/owner.h"
#include "ops/diagnose/paste.h"
#include "ops/diagnose/symptom.h"
#include "ops/tensorflow/bridge_table.h"
#include "ops/tensorflow/header_names.h"
#include "ops/toolchain/packages.h"

#define MAX_PLACE 500
#define ABSENT_HEADER                                                                           \
  "(?|(?<![^\\s:`'\"])([\\w./+-]+\\.(?:h|hh|hpp|hxx|cuh|inc|inl)): ?No such file|"              \
  "(?:\\d:|cc1plus:|^) ?(?:fatal )?error: ?([\\w./+-]+)(?<!\\.cc|\\.cu|\\.cpp|\\.o): ?No such " \
  "file|"                                                                                       \
  "fatal error: ?([\\w.+-]*/[\\w./+-]+)(?<!\\.cc|\\.cu|\\.cpp|\\.o): ?No such file|"            \
  "fatal error: ?([\\w./+-]+\\.(?:h|hpp|cuh))(?:: |$)|"                                         \
  "'([^' ]+)' file not found|(?:cannot|could not) open source file \"([^\" ]+)\"|"              \
  "(?:Cannot open include file|C1083:[^']{0,60}):? ?['\"]([^'\" ]+)['\"])"
#define INCLUDER "(?<!\\S)(\\S+?)[:(]\\d+[\\d:,) ]*(?:(?:fatal |catastrophic )?error[ \\w]*: ?)?$"
#define TF_INCLUDE "\"$(python -c 'import tensorflow as t; print(t.sysconfig.get_include())')\""
#define BY_OPKILN "Let opkiln find the flags: opkiln build SOURCES\n"
#define ADD_INCLUDE                                                         \
  "add -I" TF_INCLUDE                                                       \
  " to your own build, with the Python that has TensorFlow. If the script " \
  "has such a flag, print it: its path may be empty, or another machine's."
// The folders that TensorFlow's packages have always had.
#define ALWAYS_SHIPPED                                    \
  "tensorflow/core/framework/* tensorflow/core/public/* " \
  "tensorflow/core/platform/default/logging.h"

// Headers whose absence has one well-known cause. Each pattern is matched against the name.
static const Symptom kHeaders[] = {
    {"include-path", "^(nsync\\w*\\.h)$",
     "TensorFlow's headers include \\1, which this release keeps in a folder of its own",
     BY_OPKILN "Or add -I" TF_INCLUDE "/external/nsync/public to every command of your own build."},
    {"include-path", "^((?:.*/)?cuda_config\\.h)$",
     "TensorFlow's headers include \\1, which its own build generates and its package may lack, or "
     "keep elsewhere",
     BY_OPKILN
     "Or look for the file in TensorFlow's package and add its folder with -I, or copy it "
     "from a build of the same release."},
    {"include-path", "^((?:third_party/gpus/)?cuda)/include/(.*)",
     "CUDA's \\2 is included as \\1/include/\\2, as TensorFlow's headers do, and no include folder "
     "has that path",
     BY_OPKILN
     "Or make the path exist: in a folder DIR, let \\1 be a link to the CUDA toolkit (such as "
     "/usr/local/cuda), and add -I DIR."},
    {"include-path", "^(third_party/gpus/cudnn)/(.*)",
     "cuDNN's \\2 is included as \\1/\\2, as TensorFlow's headers do, and no include folder has "
     "that path",
     "In a folder DIR, let \\1 be a link to the folder of cuDNN's headers, and add -I DIR."},
    {"cuda-version", "^math_functions\\.hpp$",
     "this Eigen includes math_functions.hpp, which CUDA 9.1 moved to crt/",
     "Add -I$CUDA_HOME/include/crt, or use the CUDA release that this TensorFlow was built with."},
    {NULL},
};

// The name that other releases have for a header, or NULL. Several rows may fit a name, and the
// TensorFlow here tells which; without one, only a row for less than all of kernels/ is sure.
static char *find_other_name(const TensorFlow *tensorflow, const char *header,
                             const char **reason) {
  for (const HeaderBridge *row = kHeaderBridges; row->old; row++) {
    if (!g_str_has_prefix(header, row->old)) continue;
    g_autofree char *now = g_strconcat(row->now, row->whole ? "" : header + strlen(row->old), NULL);
    gboolean fits = tensorflow ? tensorflow_has_header(tensorflow, now)
                               : !g_str_equal(row->old, CORE "kernels/");
    if (!fits && !row->outside_tensorflow) continue;
    *reason = row->reason;
    return g_steal_pointer(&now);
  }
  return NULL;
}

// What earlier releases called a header, or NULL.
static char *find_earlier_name(const char *header) {
  for (const HeaderBridge *row = kHeaderBridges; row->old; row++) {
    if (words_end(".h _", row->old) && *row->now && g_str_has_prefix(header, row->now))
      return g_strconcat(row->old, header + strlen(row->now), NULL);
  }
  return NULL;
}

static void report_moved(const char *header, const char *now, const char *reason,
                         gboolean has_folder, Findings *found) {
  g_autofree char *fix = g_strdup_printf(
      "Build the sources unchanged with: opkiln build SOURCES\nOr include \"%s\" in its place, if "
      "your TensorFlow has that. If it has neither, use the release that the op was written for.%s",
      now, has_folder ? "" : "\nIf it has the header as named, " ADD_INCLUDE);
  Finding *finding = finding_add(
      found, "moved-header", fix,
      "%s is not found: this TensorFlow's package either has it under another name, or does not "
      "ship it%s",
      header,
      has_folder
          ? ""
          : ". If it is the file's first header of TensorFlow's, a missing -I looks the same");
  finding_detail(finding, "between releases, %s", reason);
}

// One of TensorFlow's headers includes it, so the compiler has found some copy of those.
static void report_inner(const char *header, const char *includer, Findings *found) {
  if (!pattern_found("tensorflow(?:_core)?/include/|local_config_tf", includer)) {
    finding_add(found, "include-path",
                BY_OPKILN "Or, ahead of any folder of TensorFlow's sources, " ADD_INCLUDE,
                "TensorFlow's headers were read from a copy of its sources, which lacks the "
                "generated and third-party ones, such as %s",
                header);
    return;
  }
  finding_add(
      found, "tensorflow-headers",
      "Look for the file below TensorFlow's include folder, as in external/, and add the "
      "folder that its path starts from with -I.\nIf it is not there, the package lacks it: "
      "use another release of TensorFlow, or take the file from the sources of this one.",
      "TensorFlow's own header includes %s, which is not on the include path; this is not a "
      "mistake in your code",
      header);
}

static void report_tensorflows(const Paste *paste, const char *header, Findings *found) {
  const TensorFlow *tensorflow = paste_tensorflow(paste);
  const char *reason = NULL;
  g_autofree char *now =
      find_other_name(environment_tensorflow(paste->environment, NULL), header, &reason);
  g_autofree char *earlier = find_earlier_name(header);
  gboolean is_here = tensorflow && tensorflow_has_header(tensorflow, header);
  gboolean known = paste->origin == ORIGIN_HERE;
  // A script that could not ask TensorFlow for its folder finds none of its headers.
  gboolean no_folder =
      findings_get(paste->findings, "no-tensorflow") ||
      pattern_found("framework/op(?:_kernel)?\\.h(?:: No such|' file not)", paste->flat);
  gboolean has_folder =
      known || pattern_found("tensorflow(?:_core)?/include/\\S+[:(]\\d", paste->flat);
  if (now && !no_folder && !(known && is_here)) {
    report_moved(header, now, reason, has_folder, found);
  } else if (no_folder || tensorflow_is_essential_header(header) || (known && is_here)) {
    finding_add(found, "include-path", BY_OPKILN "Or " ADD_INCLUDE,
                "the compiler was not told where TensorFlow's headers are, so it finds no %s",
                header);
  } else if (earlier) {
    report_moved(header, earlier, "this header was renamed", has_folder, found);
  } else if (tensorflow && !is_here) {
    absent_header_explain(paste->environment, NULL, header, found);
    paste_assume(paste, found);
  } else {
    finding_add(
        found, words_have(ALWAYS_SHIPPED, header) ? "include-path" : "missing-header",
        BY_OPKILN
        "Or " ADD_INCLUDE
        "\nIf that folder lacks the header, use the TensorFlow "
        "that the op was written for, or add a copy of the sources of yours with a later -I.",
        "%s is not found: either the compiler was not told where TensorFlow's headers are, or "
        "that release's package does not have this one",
        header);
  }
}

static void explain(const Paste *paste, const char *header, const char *includer, Findings *found) {
  if (symptom_find(kHeaders, header, found)) return;
  const Package *package = package_of_header(header);
  const char *owner = includer ? owner_by_place(includer) : NULL;
  gboolean inner = owner && (strstr(includer, "tensorflow") || g_str_equal(owner, "TensorFlow"));
  if (!package && inner) {
    report_inner(header, includer, found);
  } else if (tensorflow_claims_header(header)) {
    report_tensorflows(paste, header, found);
  } else if (words_end(".pb.h", header)) {
    finding_add(
        found, "generated-header",
        "Run protoc on its .proto file first, or name that too: opkiln build SOURCES FILE.proto",
        "%s is not found; protoc generates it", header);
  } else {
    absent_header_explain(paste->environment, NULL, header, found);
    Finding *finding = found->pdata[0];
    if (package && package->wheel) {
      g_free(finding->fix);
      finding->fix = g_strdup_printf(
          "Install %s if it is absent, and give every command, g++'s too, its folder, such as: "
          "-I/usr/local/cuda/include\nOr let opkiln find it: opkiln build SOURCES",
          package->owner);
    } else if (package && !package->advice) {
      finding_detail(finding, "if that is installed, add the folder of its headers with -I");
    }
  }
}

void paste_read_headers(Paste *paste) {
  g_autoptr(GPtrArray) sightings = paste_search(paste, ABSENT_HEADER);
  g_autoptr(TextMap) seen = map_new();
  EACH (const Sighting, sighting, sightings) {
    const char *header = sighting->group[1];
    if (map_has(seen, header)) continue;
    map_put(seen, header, NULL);
    size_t name = sighting->at + (strstr(sighting->group[0], header) - sighting->group[0]);
    g_autofree char *lead = paste_before(paste, name, MAX_PLACE);
    g_autofree char *before = pattern_replace("(?:[Cc]annot open \\w+ file:? )?['\"]$", lead, "");
    g_auto(GStrv) includer = pattern_match(INCLUDER, before);
    g_autoptr(Findings) found = findings_new();
    explain(paste, header, includer ? g_strdelimit(includer[1], "\\", '/') : NULL, found);
    if (pattern_found("include file|C1083", sighting->group[0]))
      finding_detail(found->pdata[0],
                     "this is Visual C++'s message; on Windows, opkiln runs inside WSL2");
    paste_take(paste, sighting->at, found);
  }
}
