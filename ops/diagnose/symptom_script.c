// What goes wrong in a project's own build: its script, its tools and its flags.
#include "ops/diagnose/symptom.h"

#define OR_OPKILN "\nOr leave the flags to opkiln: opkiln build SOURCES"
#define ANY_ARCH \
  "\nOr leave the architecture to opkiln, which takes it from the GPU: opkiln build SOURCES"
#define ABSENT "(?:[Cc]ommand not found|not found|No such file)"
#define OTHER_BAZEL                                                                      \
  "flag --incompatible_|with --incompatible_|Unable to load package for "                \
  "'?@(?:rules_|bazel_skylib)|"                                                          \
  "name '(?:\\w*http_archive|\\w*git_repository|set|DATA_CFG|HOST_CFG)' is not defined|" \
  "native \\w+ rule is deprecated|Current Bazel version is|requires Bazel \\d"
#define NEWER_NVCC_FLAG                                                                            \
  "Unknown option "                                                                                \
  "'-{0,2}(std|expt-relaxed-constexpr|(?:expt-)?extended-lambda|Wno-deprecated-gpu-targets|allow-" \
  "unsupported-compiler|threads)'"
#define ON_WINDOWS "opkiln itself runs on Windows only inside WSL2."

const Symptom kScriptSymptoms[] = {
    {"no-nvcc",
     "nvcc'?: " ABSENT "|No such file or directory: '[^' ]*nvcc'|unable to execute '[^' ]*nvcc|"
     "'nvcc' is not recognized|Command 'nvcc' not found|nvcc binary could not be located|"
     "No CMAKE_CUDA_COMPILER could be found|Failed to find nvcc|CUDA_TOOLKIT_ROOT_DIR not found|"
     "command not found: nvcc|which: no nvcc",
     "the build does not find nvcc: CUDA's compiler is not installed, is not on PATH, or is not in "
     "the folder that the script names",
     "Run the same command with opkiln in nvcc's place: opkiln run -- COMMAND\nOr install the CUDA "
     "toolkit, and put its bin folder on PATH or into the script."},
    {"no-compiler", "(?<![\\w-])((?:g\\+\\+|gcc|c\\+\\+|clang\\+\\+)-[\\d.]+)'?: " ABSENT,
     "the build calls \\1, which is not installed",
     "Install that version, or change the script to call the compiler that you have." OR_OPKILN},
    {"no-compiler",
     "(?<![\\w.])(?:g\\+\\+|gcc|c\\+\\+)'?: " ABSENT "|No CMAKE_CXX_COMPILER could be found|"
     "No such file or directory: '(?:g\\+\\+|gcc)'",
     "the build does not find a C++ compiler", "sudo apt install g++"},
    {"no-compiler",
     "Cannot find compiler 'cl\\.exe'|Could not find MSVC|Microsoft Visual C\\+\\+ [\\d.]+ "
     "(?:or greater )?is required",
     "the build does not find Visual C++",
     "Install Visual Studio's C++ tools, in a version that this CUDA supports, and put the folder "
     "of "
     "cl.exe on PATH or wherever the project's script looks for it.\n" ON_WINDOWS},
    {"no-tensorflow", "No module named '?tensorflow'?(?![\\w.])",
     "the Python that was run has no TensorFlow, so it can give a build no include folder or flags",
     "Activate the environment that has TensorFlow, and check which python the script calls.\nFor "
     "pip, which hides that environment from a build, add --no-build-isolation."},
    {"no-tensorflow", "(?<![\\w.-])(python[\\d.]*): " ABSENT,
     "the script calls \\1, which is not on PATH, so it gets no include folder or flags from "
     "TensorFlow",
     "Make the script call the Python that has TensorFlow, such as python3, or activate its "
     "environment." OR_OPKILN},
    {"no-tensorflow", "Failed to load the native TensorFlow runtime",
     "`import tensorflow` itself fails, so no op can load, and a build script gets no include "
     "folder or flags from it",
     "Mend that first: python -c 'import tensorflow' shows why. To check the installation: opkiln "
     "doctor"},
    {"no-program",
     "(?<![\\w.-])(bazel|cmake|make|protoc|swig|ninja|cython|mpicxx|pkg-config): (?:[Cc]ommand "
     ")?not found",
     "the build calls \\1, which is not on PATH", "Install it, or put its folder on PATH."},
    {"wrong-shell",
     "Syntax error: \"\\(\" unexpected|(?:\\d|\\.sh): Bad substitution|\\d: source: not found",
     "the script is written for bash, and sh ran it", "Run it with: bash SCRIPT"},
    {"broken-command", "(?:\\d|sh): (-[\\w-]+|-[ILD]\\S+): (?:(?:command )?not found|No such file)",
     "the shell ran the flag \\1 as a command, so it never reached the compiler: the line above "
     "does not "
     "end in a backslash, a comment breaks the command, or the compiler's variable is empty",
     "Mend that command in the script." OR_OPKILN},
    {"broken-command", "\\*\\*\\* missing separator",
     "a command in the Makefile is indented with spaces, or is no make syntax",
     "Begin each command of a rule with a tab."},
    {"line-endings", "\\$'[^' ]*\\\\r'|\\^M: bad interpreter",
     "the script has Windows line endings", "Remove them: sed -i 's/\\r$//' SCRIPT"},
    {"other-tensorflow", "has no attribute '(get_(?:compile|link)_flags)'",
     "the script calls tf.sysconfig.\\1, and this TensorFlow is older than that function",
     "Use TensorFlow 1.5 or later, or write the flags out with tf.sysconfig.get_include() and "
     "get_lib()."},
    {"architecture", UNKNOWN_ARCH("[123]\\d"),
     "the script asks for \\1, which this nvcc no longer supports",
     "Remove that architecture from the script's -arch and -gencode flags, and name your "
     "GPU's." ANY_ARCH},
    {"architecture", UNKNOWN_ARCH("(?:7[5-9]|[89]\\d|\\d{3})[af]?"),
     "this nvcc is older than \\1, which the build asks for",
     "Use a newer CUDA toolkit, and check that its nvcc is the first on PATH: sm_75 needs CUDA "
     "10.0, "
     "sm_80 11.0, sm_86 11.1, sm_89 and sm_90 11.8, sm_100 and sm_120 12.8.\nOr ask for an "
     "architecture that this nvcc knows, with its PTX." ANY_ARCH},
    {"architecture", UNKNOWN_ARCH("\\w*"),
     "this nvcc does not know \\1: it is older than that architecture, or no longer supports it",
     "Name an architecture that both your GPU and this nvcc support, or use another CUDA "
     "toolkit." ANY_ARCH},
    {"architecture",
     "ptxas .{0,300}?error ?: ((?:Illegal modifier|Unknown modifier|Feature|Instruction|Not a name "
     "of any known instruction)[^']{0,3}'[^']+')",
     "the op uses an instruction that this CUDA release, or an architecture that the build asks "
     "for, does not have: \\1",
     "Build only for your GPU's architecture, with the CUDA release that the op was written "
     "for." ANY_ARCH},
    {"old-compiler", "Value '(c\\+\\+\\w+)' is not defined for option 'std'",
     "this nvcc is too old for -std=\\1",
     "Use a newer CUDA toolkit, and check that its nvcc is the first on PATH: C++14 needs CUDA 9, "
     "C++17 CUDA 11, and C++20 CUDA 12."},
    {"old-compiler", "unrecognized command.line option [\"']-std=((?:c|gnu)\\+\\+\\w+)",
     "this compiler is too old for -std=\\1",
     "Use a newer one: C++11 needs g++ 4.8, C++14 g++ 5, and C++17 g++ 7."},
    {"old-compiler", NEWER_NVCC_FLAG, "this nvcc is too old to know the option \\1",
     "See its release with nvcc --version, and put the bin folder of the CUDA that TensorFlow "
     "needs "
     "first on PATH." OR_OPKILN},
    {"bad-flag", "nvcc fatal ?: Unknown option '-?((?:fPIC|fopenmp|pthread|W|march)[^' ]*)'",
     "nvcc was given -\\1, which is a flag for the host compiler",
     "Pass it through: -Xcompiler -\\1 (or -Xlinker, for a flag of the linker's)." OR_OPKILN},
    {"bad-flag",
     "nvcc fatal ?: (Unknown option '[^' ]+'|redefinition of argument '[^' ]+'|Don't know what "
     "to do with '[^' ]*'|A single input file is required)",
     "nvcc refuses its command line: \\1",
     "Print the command that the script runs, and correct it. A variable in it may be empty or "
     "wrongly quoted, or a flag repeated or meant for another version." OR_OPKILN,
     .unless = NEWER_NVCC_FLAG},
    {"bad-flag",
     "error: (?:unrecognized command.line option|unsupported option|unknown argument:?) "
     "[\"'](-[^'\" ]+)",
     "this compiler does not know the flag \\1, which is for another compiler or version",
     "Remove the flag, or use the compiler that the script was written for." OR_OPKILN,
     .unless = "option [\"']-std="},
    {"bad-flag", "(?:cannot find|error:) dynamic_lookup",
     "the command has -undefined dynamic_lookup, which is for macOS",
     "Remove that flag on Linux." OR_OPKILN},
    {"bad-flag", "nvcc fatal ?: (Value '[^' ]*' is not defined for option '(?!gpu-)[\\w-]+')",
     "nvcc refuses its command line: \\1",
     "Correct that flag. An empty value comes from an unset variable or a stray space." OR_OPKILN,
     .unless = "Value 'c\\+\\+\\d+'"},
    {"bad-flag", "error: (\\w+=\\w*): No such file",
     "the compiler took \\1 for a file: the -D before it is missing or mistyped",
     "Write -D\\1." OR_OPKILN},
    {"nvcc-mixed", "Path to libdevice library not specified",
     "this nvcc does not find the rest of its toolkit, as when it is run through a link or a copy",
     "Run the nvcc in the toolkit's own bin folder, by putting that folder first on "
     "PATH." OR_OPKILN},
    {"host-compiler",
     "Failed to preprocess host compiler properties|of the host compiler \\('[^']+'\\) is not "
     "supported",
     "nvcc cannot use its host compiler: that is absent, lacks its C++ part, or is of a version "
     "that this CUDA does not support",
     "Give nvcc a working g++ that its CUDA release supports, with -ccbin g++-VERSION." OR_OPKILN,
     .last_resort = TRUE},
    {"bad-object", "(?<![^\\s:])([^\\s:]+): (?:unrecognized|unsupported) reloc(?:ation)?\\b",
     "the linker is older than the tools that made \\1",
     "Compile that file again on this machine, or use a newer binutils. In conda, its own ld may "
     "come before the system's."},
    {"bad-object",
     "(?<![^\\s:])([^\\s:]+): (?:file not recognized|error adding symbols: [Ff]ile (?:in wrong "
     "format|format not recognized))",
     "the linker cannot read \\1: it is cut short, is for another system or processor, or comes "
     "from newer tools",
     "Delete the old objects, and build everything on this machine." OR_OPKILN},
    {"not-configured", "Could NOT find (?i:tensorflow)\\b",
     "CMake does not find TensorFlow: the Python that it chose cannot import it, or has a version "
     "that the project does not accept",
     "Build in the environment that has TensorFlow; with pip, add --no-build-isolation. Check: "
     "python -c 'import tensorflow'",
     .last_resort = TRUE},
    {"missing-input", "No rule to make target [`']([^']+)'",
     "make has no file \\1, and no rule for it",
     "Run make in the Makefile's folder, and check the name and the paths that the Makefile sets.",
     .last_resort = TRUE},
    {"not-shared", "undefined reference to [`']main'",
     "the op was linked as a program, not as a shared library", "Add -shared -fPIC." OR_OPKILN},
    {"compiler-crash",
     "internal compiler error: (?!Killed)|[Ii]nternal Compiler Error|PLEASE submit a bug "
     "report|died due to signal 11",
     "the compiler itself crashed, which is a bug of that version and not of the op",
     "Use another version of it; for nvcc's host compiler, -ccbin g++-VERSION."},
    {"bazel-version", OTHER_BAZEL,
     "the project's Bazel files, or those that it downloads, are written for another version of "
     "Bazel",
     "Use the Bazel that the project names, in .bazelversion or its README, and pin what it "
     "downloads to releases of that time.\nOr build without Bazel: opkiln build FOLDER"},
    {"not-configured",
     "no such package '@+local_config_(?:tf|cuda)//|Cuda Configuration Error|"
     "(?:fetch of|fetching) (?:\\w+ )?repository '?@*local_config_(?:tf|cuda)",
     "Bazel could not set up its view of TensorFlow or CUDA",
     "Run the project's configure script first, in the environment that has TensorFlow, and check "
     "the paths that it writes to .bazelrc.\nOr build without Bazel: opkiln build FOLDER",
     .unless = OTHER_BAZEL},
    {"not-configured", "undeclared inclusion\\(s\\) in rule",
     "a source includes headers that Bazel's rule or toolchain does not declare, as after a change "
     "of compiler",
     "Add the op's own headers to the rule. For the system's, configure again after: bazel clean "
     "--expunge"},
    {"windows", "LNK20(?:01|19):? (?:unresolved external symbol|[^ -~])",
     "Visual C++'s linker lacks a symbol. If it is TensorFlow's, either its import library is not "
     "linked, or TensorFlow for Windows does not export that symbol, as it does not many",
     "Link the .lib of _pywrap_tensorflow_internal, in tensorflow/python, and every object of the "
     "op. If the symbol stays missing, build on Linux.\n" ON_WINDOWS},
    {"windows", "LNK1(?:181|104):? cannot open (?:input )?file '([^']+)'",
     "Visual C++'s linker does not find \\1",
     "Correct its path, or remove it if it is a library of Linux. TensorFlow's import library is "
     "the .lib of _pywrap_tensorflow_internal, in tensorflow/python.\n" ON_WINDOWS},
    {"missing-input",
     "(?:error:(?: no such file or directory:)?|ld: cannot find) '?([^\\s:']+\\.o)(?:'|: No such "
     "file)",
     "the link needs \\1, which is not there: the step that compiles it failed, was skipped, or "
     "wrote "
     "it elsewhere",
     "Run the command that makes it, which for a CUDA file is nvcc's, and mend the error that it "
     "gives." OR_OPKILN,
     .last_resort = TRUE},
    {"missing-input",
     "(?:g\\+\\+|gcc|c\\+\\+|cc1plus|clang): (?:fatal )?error:(?: no such file or directory:)? "
     "'?([^\\s:']+)(?:'|: No such file)",
     "the compiler was given \\1 as a file, and there is none",
     "Run the script from its own folder, and check its paths, its variables and their "
     "quoting." OR_OPKILN,
     .last_resort = TRUE},
    {NULL},
};

#define IN_LIBRARY "^\\S*(?:/include/|absl/|Eigen/|google/protobuf/|tensorflow/core/|tsl/)"
#define OF_STD(names)                                                                     \
  "(?|'(" names ")' (?:is not a member of|in namespace) 'std'|'std::(" names              \
  ")' has not been|"                                                                      \
  "(?:namespace \"std\" has no member \"|no (?:member|type|template) named '(?=\\w+' in " \
  "namespace 'std'))(" names ")[\"']|'(" names ")': is not a member of 'std')"
#define OF_CXX14                                                                                   \
  "(?:enable_if|conditional|decay|remove_\\w+|add_\\w+|make_(?:un)?signed|common_type|underlying_" \
  "type|aligned_storage|result_of)_t|"                                                             \
  "(?:make_)?(?:index|integer)_sequence|make_unique|exchange|is_final"
#define OF_CXX17                                                                                  \
  "string_view|optional|nullopt(?:_t)?|variant|monostate|any|bad_\\w+_(?:access|cast)|is_\\w+_v|" \
  "in_place\\w*|void_t|invoke(?:_result(?:_t)?)?|apply|byte|conjunction|disjunction|negation|is_" \
  "invocable\\w*"
#define STANDARD(number)                                    \
  "Compile every file, with nvcc too, with -std=c++" number \
  " in place of the script's own -std." OR_OPKILN
#define UNDECLARED(names)                                               \
  "(?|identifier \"(" names ")\" is undefined|'(" names                 \
  ")' (?:was not declared|does not name a type|has not been declared)|" \
  "(?:undeclared identifier|unknown type name) '(" names ")')"
#define OTHER_PROTOBUF                                                                            \
  "generated by an? (?:newer|older) version of protoc|Protobuf C\\+\\+ gencode is built with an " \
  "incompatible|"                                                                                 \
  "'PROTOBUF_\\w+' does not name|incompatible with your Protocol Buffer"
#define OTHER_HOST_COMPILER \
  "Give nvcc a g++ that its CUDA release supports, with -ccbin g++-VERSION, or use a newer CUDA."

const Symptom kFlagSymptoms[] = {
    {"ndebug", "absl/\\S+: constexpr function return is non-constant",
     "nvcc cannot compile an assertion inside Abseil's header; the op's code is not at fault",
     "Add -DNDEBUG to the nvcc command." OR_OPKILN},
    {"relaxed-constexpr", "calling a constexpr __host__ function",
     "device code calls constexpr functions, as TensorFlow's and Eigen's headers do, and nvcc "
     "allows "
     "that only with a flag",
     "Add --expt-relaxed-constexpr to the nvcc command." OR_OPKILN},
    {"cxx-standard", "requires compiler and library support for the ISO C\\+\\+ ?(?:2011|0x)",
     "the compiler's default standard is older than C++11",
     "Add -std=c++11 to the command, for nvcc too; TensorFlow 2.7 to 2.9 need c++14, and later "
     "ones c++17." OR_OPKILN},
    {"cxx-standard", UNDECLARED("nullptr|constexpr|noexcept|static_assert"),
     "\\1 is C++11, and this file was compiled as an older standard",
     "Add -std=c++11 to the command, for nvcc too; TensorFlow 2.7 to 2.9 need c++14, and later "
     "ones c++17." OR_OPKILN},
    {"cxx-standard", IN_LIBRARY ".*" OF_STD(OF_CXX17),
     "TensorFlow's headers use std::\\1, which is C++17, and the build asks for an older standard",
     STANDARD("17")},
    {"cxx-standard", IN_LIBRARY ".*" OF_STD(OF_CXX14),
     "TensorFlow's headers use std::\\1, which is C++14, and the build asks for an older standard",
     STANDARD("14 (c++17 from TensorFlow 2.10 on)")},
    {"cxx-standard",
     "too old to be supported by Eigen|Eigen requires at least c\\+\\+14|Protobuf only supports "
     "C\\+\\+1|"
     "C\\+\\+ versions less than C\\+\\+14|" IN_LIBRARY
     ".*only available with '?-std=(?:c|gnu)\\+\\+1[47yz]",
     "TensorFlow's headers need a newer C++ standard than the build asks for, or than the compiler "
     "has",
     STANDARD("14 (c++17 from TensorFlow 2.10 on)")},
    {"protobuf-version", "tensorflow\\S*\\.pb\\.h: .*(?:" OTHER_PROTOBUF ")",
     "TensorFlow's generated headers met the headers of another protobuf release than theirs, such "
     "as the system's or conda's",
     "Put the headers of TensorFlow's own protobuf release first on the include path. All but its "
     "earliest packages have them in their include folder." OR_OPKILN},
    {"protobuf-version", OTHER_PROTOBUF,
     "a generated .pb.h header met the headers of another protobuf release than the one that "
     "generated it",
     "Put TensorFlow's include folder, which has its own protobuf, ahead of the system's and "
     "conda's. "
     "Generate the op's own .proto files again with the protoc of that release." OR_OPKILN},
    {"host-compiler", "string\\.h: 'memcpy' was not declared",
     "this nvcc is older than the system's C library",
     "Add -D_FORCE_INLINES to the nvcc command, or use CUDA 8 or later."},
    {"host-compiler",
     "parameter packs not expanded with|intrin\\.h: .*(?:is undefined|incompatible with "
     "parameter|invalid type)|"
     "(?:identifier \"|type name ')_*[Ff]loat(?:32|64|128)|floatn(?:-common)?\\.h: |"
     "include/c\\+\\+/[\\d.]+/tuple: (?:mismatched argument pack|wrong number of template|body of "
     "constexpr)",
     "nvcc cannot read the headers of this g++ or C library, which are newer than it supports; the "
     "op's "
     "code is not at fault",
     OTHER_HOST_COMPILER, .with = "include"},
    {"cuda-version", "__CUDACC_VER__ is no longer supported",
     "the Eigen in use is older than CUDA 9, and tests a macro that CUDA removed",
     "Use the CUDA release that this TensorFlow was built with, or a newer TensorFlow or Eigen."},
    {"cuda-version",
     "has no member \"__half_raw\"|class \"__half\" has no member \"x\"|identifier "
     "\"__hal(?:f|ves)2half2\" is undefined",
     "the code, or its Eigen, was written for the half type of another CUDA release; CUDA 9 "
     "changed that",
     "Use the CUDA release that this TensorFlow was built with, and no Eigen but TensorFlow's."},
    {"two-eigens",
     "^/usr/(?:local/)?include/eigen3/|'bfloat16' (?:in namespace|is not a member of) 'Eigen'|"
     "/tensorflow/core/\\S+: .*(?:in namespace|is not a member of) 'Eigen",
     "the Eigen that was read is probably not TensorFlow's: another, such as the system's, comes "
     "first on the include path",
     "Remove the -I for that Eigen, or put it after TensorFlow's include folder." OR_OPKILN},
    {"missing-macro", "incomplete type .{0,20}Eigen::GpuDevice|Eigen::GpuDevice.{0,40} incomplete",
     "Eigen defines GpuDevice only where EIGEN_USE_GPU is defined",
     "Put #define EIGEN_USE_GPU above the file's first #include, or add -DEIGEN_USE_GPU."},
    {"not-cuda",
     UNDECLARED(
         "__global__|__device__|__shared__|blockIdx|threadIdx|blockDim|gridDim|__syncthreads"),
     "CUDA code (\\1) was compiled as plain C++",
     "Compile the file that has or includes it with nvcc, and add -x cu unless its name ends in "
     ".cu." OR_OPKILN},
    {"architecture", "function \"atomicAdd\\(double ?\\*, double\\)\" has already been defined",
     "the op defines atomicAdd for double, and CUDA has its own from sm_60 on",
     "Put the op's under #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600." OR_OPKILN},
    {"architecture", "overloaded function \"atomicAdd\" matches.*argument types are: \\(double",
     "atomicAdd for double needs sm_60, and the build asks for an older architecture",
     "Give nvcc your GPU's architecture, as in -arch=sm_60, and remove the older ones." ANY_ARCH},
    {"architecture",
     "identifier \"(__ldg|__shfl\\w*|__hadd|__hfma\\w*|__dp4a|__ballot_sync|__activemask)\" is "
     "undefined",
     "\\1 does not exist for an architecture that the build asks for, or in this CUDA release",
     "Give nvcc only your GPU's architecture, with -arch=sm_NN. The functions that end in _sync "
     "need "
     "CUDA 9, and replace the others from sm_70 on." ANY_ARCH},
    {"missing-include",
     "incomplete type .{0,40}shape_inference::InferenceContext|'shape_inference' has not been "
     "declared",
     "the shape function uses InferenceContext, and its header is not included",
     "Add #include \"tensorflow/core/framework/shape_inference.h\"."},
    {"warnings-as-errors", "\\[-Werror[=,](?:-W)?([\\w+-]+)",
     "the build turns warnings into errors, and this compiler warns of \\1",
     "Remove -Werror from the flags, or add -Wno-error=\\1." OR_OPKILN},
    {NULL},
};
