// What TensorFlow, CUDA and Python say when a program loads or runs an op.
#include "ops/diagnose/symptom.h"

#define NO_IMAGE                                                                           \
  "(?i:invalid device function|no kernel image is available|CUDA_ERROR_NO_BINARY_FOR_GPU|" \
  "cudaErrorNoKernelImageForDevice|cudaErrorInvalidDeviceFunction)"
#define BAD_PTX                                                                                   \
  "(?i:CUDA_ERROR_INVALID_(?:PTX|IMAGE)|a PTX JIT compilation failed|cudaErrorInvalidPtx|device " \
  "kernel image is "                                                                              \
  "invalid)"
#define NEW_PTX "(?i:PTX was compiled with an unsupported toolchain|UNSUPPORTED_?PTX_?VERSION)"
// A kernel of TensorFlow's failed: its source file reports the error.
#define OWN_KERNEL_FAILS                                          \
  "(?:tf_gpu_runtime_wrappers|tensorflow/core/kernels/\\S+\\] "   \
  "Non-OK-status|'cuModuleLoadData\\(&module, data\\)').{0,600}?" \
  "(?:" NO_IMAGE "|" BAD_PTX "|" NEW_PTX ")"
#define OF_OWN_OP \
  "\nIf the op is TensorFlow's own, try a later release, or compute the result with other ops."
#define CRASHED "(?i)Segmentation fault|SIGSEGV|segfault|Begin stack trace|(?m:^| )#0 0x"
#define FOR_THIS_GPU                                                   \
  REBUILD                                                              \
  "\nOr give your own nvcc command your GPU's number, as in -gencode " \
  "arch=compute_86,code=sm_86, and delete the old objects."
#define NEWER_TENSORFLOW                                                                          \
  "Install a TensorFlow that was built for this GPU: a newer release, a nightly one or NVIDIA's " \
  "container. Rebuilding an op does not help."

const Symptom kRunSymptoms[] = {
    {"tensorflow-gpu-code", OWN_KERNEL_FAILS,
     "TensorFlow's own kernels, not an op's, have no code that this GPU and driver can run",
     NEWER_TENSORFLOW},
    {"tensorflow-gpu-code",
     "TensorFlow was not built with CUDA kernel binaries compatible with compute capability "
     "([\\d.]*\\d)",
     "TensorFlow has no machine code for this GPU (compute capability \\1), so the driver compiles "
     "its "
     "PTX, which is slow and can fail",
     NEWER_TENSORFLOW, .last_resort = TRUE},
    {"no-gpu-code", NO_IMAGE,
     "the kernel that was launched has no code for this GPU: it was compiled for other "
     "architectures",
     FOR_THIS_GPU
     "\nIf TensorFlow's own ops fail too, install a TensorFlow that supports this GPU.",
     .unless = OWN_KERNEL_FAILS},
    {"no-gpu-code", BAD_PTX,
     "the driver cannot load a kernel's code for this GPU. The text does not show whether the "
     "kernel "
     "is TensorFlow's or an op's",
     "If TensorFlow's own ops fail too, install a TensorFlow that supports this GPU, or update the "
     "driver.\nOtherwise: " FOR_THIS_GPU,
     .unless = OWN_KERNEL_FAILS},
    {"ptx-too-new", NEW_PTX, "the kernel's PTX comes from a newer CUDA than the driver knows",
     "Update the driver, or build machine code for this GPU.\n" FOR_THIS_GPU,
     .unless = OWN_KERNEL_FAILS},
    {"old-driver", "CUDA driver version is insufficient|cudaErrorInsufficientDriver",
     "the GPU driver is older than the CUDA runtime, or there is none",
     "Update the driver: CUDA 11 needs 450, CUDA 12 needs 525, and CUDA 13 needs 580.\nOr build "
     "with "
     "an older CUDA."},
    {"cuda-version",
     "Loaded runtime CuDNN library: ([\\d.]*\\d).{0,60}? but source was compiled with:? "
     "([\\d.]*\\d)",
     "cuDNN \\1 was loaded, and TensorFlow was built with \\2",
     "Install that cuDNN, or a later one of the same major release, and put it first on "
     "LD_LIBRARY_PATH."},
    {"no-libdevice", "libdevice not found at|Can't find libdevice directory",
     "XLA does not find CUDA's libdevice",
     "Name the CUDA folder that has nvvm/libdevice: export "
     "XLA_FLAGS=--xla_gpu_cuda_data_dir=FOLDER"},
    {"no-gradient", "(?:op type|has no entry for): (Xla\\w+)",
     "\\1 has no gradient; TensorFlow puts that op into a function that XLA compiles",
     "Pass jit_compile=False to model.compile or tf.function."},
    {"no-gradient",
     "(?|gradient registry has no entry for: ([\\w>]+)|No gradient defined for operation ?'[^']*' "
     "?\\(op type: ([\\w>]+)\\)|"
     "No gradient defined for op: ([\\w>]+))",
     "no gradient is registered for the op \\1. A gradient is a Python function, so loading the "
     "op's library does not bring it",
     "Import the module that has @tf.RegisterGradient(\"\\1\") before the gradient is taken, or "
     "write "
     "that function.\nIf nothing should flow through the op, use tf.stop_gradient or "
     "tf.no_gradient(\"\\1\")." OF_OWN_OP},
    {"no-gradient", "No gradient defined for op",
     "no gradient is registered for the op. A gradient is a Python function, so loading the op's "
     "library does not bring it",
     "Import the module that has the op's @tf.RegisterGradient before the gradient is taken, or "
     "write that "
     "function.\nIf nothing should flow through the op, use tf.stop_gradient." OF_OWN_OP},
    {"gradient-count", "returned too (?:few|many) gradients|Num gradients \\d+ generated for op",
     "the op's gradient function does not return one value for each of the op's inputs",
     "Return as many as the op has inputs, with None for an input that has no gradient."},
    {"not-a-module",
     "dynamic module does not define (?:module export|init) function \\((?:PyInit_|init)(\\w+)",
     "Python imported \\1.so as an extension module, and it is none for this Python. An op's "
     "library never is",
     "Load an op with tf.load_op_library, or import its Python wrapper; the .so must not have the "
     "wrapper's name.\nIf it is an extension module, build it again with this Python."},
    {"no-shape-function", "No shape inference function exists for op '([\\w>]+)'",
     "the op \\1 is registered without a shape function",
     "Add .SetShapeFn(...) to its REGISTER_OP."},
    {"two-tensorflows", "Cannot register 2 metrics with the same name: /tensorflow/(?:core|cc)",
     "the process has loaded two copies of TensorFlow's libraries",
     "Link the op only to the libtensorflow_framework of the TensorFlow that runs it.\n" REBUILD},
    {"no-xla-kernel", "No registered '([\\w>]+)' OpKernel for '?XLA_TPU",
     "the op \\1 has no XLA kernel, and a TPU runs nothing else",
     "Run the op on the host: in the input pipeline, or with tf.tpu.outside_compilation."},
    {"no-xla-kernel", "No registered '([\\w>]+)' OpKernel for '?XLA_\\w+_JIT",
     "XLA was asked to compile the op \\1, which has no XLA kernel for this use",
     "Pass jit_compile=False to model.compile or tf.function, or keep the op outside the compiled "
     "function.\nFor a custom op on a CPU or GPU with TensorFlow 2.18 or later, opkiln supplies "
     "one: opkiln run -- COMMAND"},
    {"no-xla-kernel",
     "Detected unsupported operations when trying to compile graph \\S+ on XLA_\\w+: ([\\w>]+)",
     "XLA was asked to compile the op \\1, and cannot",
     "Pass jit_compile=False to model.compile or tf.function, or keep the op outside the compiled "
     "function."},
    {"not-convertible",
     "(?|Encountered unresolved custom op: (\\w+)|Didn't find custom op for name '(\\w+)|"
     "'tf\\.([\\w>]+)' op is neither a custom op nor a flex op|custom implementations?: "
     "(\\w+)|Custom ops: (\\w+))",
     "TensorFlow Lite has no kernel for the op \\1; a library for TensorFlow does not give it one",
     "Replace the op with built-in ones. Or convert with allow_custom_ops and register a "
     "TensorFlow Lite "
     "kernel with the interpreter; for an op of TensorFlow's own, convert with SELECT_TF_OPS and "
     "link the Flex delegate."},
    {"not-convertible", "Tensorflow op \\[\\S+ (\\w+)\\] is not supported",
     "the converter has no translation for the op \\1",
     "Replace the op with built-in ones, or give the converter and its runtime a custom op of "
     "their own."},
    {"duplicate-op", "Op with name ([\\w>]+)",
     "the op \\1 is registered twice: by two libraries, by two copies of one, or by a library and "
     "TensorFlow itself",
     "Load only one of them in a process, or rename the op."},
    {"duplicate-op", "Multiple OpKernel registrations match NodeDef",
     "two kernels are registered for one op, device and type: by two libraries, by two copies of "
     "one, or by a library and TensorFlow itself",
     "Load only one of them in a process, or remove one registration."},
    {"duplicate-op", "Registering two gradient with name '(\\w+)",
     "the gradient of \\1 is registered twice: its module ran again, or TensorFlow or another "
     "module has one",
     "Import the module once and by one name, or remove one registration. In a notebook, restart "
     "the kernel."},
    {"duplicate-proto", "File already exists in database: (\\S+\\.proto)",
     "two libraries in the process each hold the generated code of \\1",
     "Link the op to libtensorflow_framework alone: not to another copy of TensorFlow, of protobuf "
     "or of that code."},
    {"protobuf-version",
     "This program (?:requires|was compiled against) version [\\d.]+ of the Protocol Buffer "
     "runtime",
     "the process has loaded another protobuf release than the one that a library was compiled "
     "with",
     "Build with the protobuf in TensorFlow's include folder, and link no other.\n" REBUILD},
    {"op-definition",
     "(Trouble parsing type string|Reference to unknown attr '\\w+'|Did you use CamelCase)",
     "TensorFlow refuses the op's REGISTER_OP: \\1",
     "Correct the name, Input, Output or Attr that the error quotes."},
    {"op-definition",
     "(?|NodeDef mentions attr '(\\w+)' not in Op|NodeDef missing attrs? '(\\w+)')",
     "the graph and the loaded op disagree on the attribute \\1: the graph was made with another "
     "version of the op",
     "Use the TensorFlow, or the op's library, that made the graph; or export the graph again with "
     "this one."},
    {"no-such-function", "module '[0-9a-f]{32,64}' has no attribute '(\\w+)'",
     "the library loaded, and its module has no function \\1. Either no op in it has that name in "
     "snake_case, or "
     "it registered no new op: its REGISTER_OP was left out, the op was loaded before, or it is "
     "linked to another copy of TensorFlow",
     "See the names with dir(MODULE). If there are none, build the file with REGISTER_OP into the "
     "library, and load it once.\n" REBUILD_WITH_FLAGS},
    {"no-such-function", "module\\.(\\w+) AttributeError: 'module' object has no attribute '\\1'",
     "a module has no function \\1. If that is what tf.load_op_library returned, either no op has "
     "that name in snake_case, or the library was loaded before and so registered no new op",
     "See the names with dir(MODULE). Load the library once in a process, and keep the result.",
     .with = "(?i)op", .last_resort = TRUE},
    {"op-type",
     "(?|Input '\\w+' of '[\\w>]+' Op has type (\\w+) that does not match expected type|"
     "Value passed to parameter '\\w+' has DataType (\\w+) not in list of allowed values|"
     "Value for attr '\\w+' of (\\w+) is not in the list of allowed values|"
     "was expected to be a \\w+ tensor but is a (\\w+) tensor)",
     "the op was given a tensor of \\1, which its definition does not allow there",
     "Convert the input with tf.cast, or add the type to the op's REGISTER_OP and its kernels."},
    {"ndebug", "Check failed: ref_\\.load\\(\\) == 0",
     "the op was compiled without -DNDEBUG and TensorFlow with it, so they count references "
     "differently; or else the op destroys an object that is still referred to",
     "Compile every file of the op with -DNDEBUG.\n" REBUILD},
    {"launch-size",
     "(?i)too many resources requested for launch|LAUNCH_OUT_OF_RESOURCES|LaunchOutOfResources",
     "a kernel was launched with more threads in a block than its registers allow on this GPU",
     "Launch fewer threads in a block, or give the kernel __launch_bounds__, and compile without "
     "-G. For a kernel with shared memory, --device-compiler nvcc may need fewer registers."},
    {"launch-size",
     "(?i)invalid configuration argument|cudaErrorInvalidConfiguration|Check failed: "
     "work_element_count > 0",
     "a kernel was launched with an empty grid, as for an empty tensor, or with a grid or block "
     "beyond the GPU's limits",
     "Skip the launch for an empty input, and keep a block within 1024 threads."},
    {"not-a-library",
     "(?<![^\\s'])([^\\s']+): (?:invalid ELF header|file too short|wrong ELF class|only ET_DYN and "
     "ET_EXEC|"
     "cannot dynamically load|ELF file OS ABI invalid)",
     "\\1 is not a shared library for this machine: it may be for another system, cut short, a Git "
     "LFS pointer, or linked without -shared",
     REBUILD},
    {"not-a-library",
     "(?i)not a mach-o file|unknown file type, first eight bytes|mach-o,? (?:file, )?but "
     "(?:wrong|is an incompatible) architecture|"
     "is not a valid Win32 application|not designed to run on Windows",
     "the library was built for another system or processor",
     "Build it again from its sources, on this machine."},
    {"not-built",
     "(?i)(?:extension|op library|custom ops?) ([\\w.]+) (?:has not been|was not|is not) "
     "(?:built|compiled)",
     "the package was installed without \\1: that part failed to compile or was skipped, as "
     "happens where the build finds no TensorFlow",
     "Install TensorFlow first. Then reinstall the package with pip's --no-cache-dir "
     "--no-build-isolation -v, and any "
     "variable that its manual gives for TensorFlow, and mend any error of that build."},
    // Some packages check these themselves.
    {"cxx-abi",
     "(?:compiled|built) with \\S*CXX11_ABI\\w*=(\\d),? but .{0,80}?CXX11_ABI\\w*=(?!\\1)(\\d)",
     "the library was compiled with _GLIBCXX_USE_CXX11_ABI=\\1, and TensorFlow with \\2",
     REBUILD_WITH_FLAGS},
    {"other-tensorflow",
     "(?i)(?:compiled|built|installed) (?:with|against|for) (?:tensorflow|tf)?(?: version)? "
     "?(\\d+\\.\\d+)[\\w.]*,? but .{0,60}?(?<![\\d.])(?!\\1\\b)(\\d+\\.\\d+)",
     "the library was built for TensorFlow \\1, and runs with \\2",
     "Install TensorFlow \\1, or build the package again for this one, with pip's --no-cache-dir "
     "--no-build-isolation.",
     .with = "(?i)tensorflow(?: version)? ?(?:\\d|installed with)"},
    {"other-tensorflow",
     "currently using TensorFlow (\\d+\\.\\d+)[^ ]* and trying to load a custom op.{0,500}?"
     "compiled its custom ops against TensorFlow (\\d+\\.\\d+)",
     "the package's ops were built for TensorFlow \\2, and run with \\1",
     "Install TensorFlow \\2, or the package's release for TensorFlow \\1."},
    {"not-built", "file to load file system plugin from does not exist\\.?: '([^']+)'",
     "\\1 is absent from this copy of its package",
     "Install a release of the package for this system, processor and TensorFlow, or build its "
     "libraries. Run Python outside any checkout of it, which would be imported instead."},
    {"not-readable",
     "(?<![^\\s'])([^\\s':]+): (?:failed to map segment from shared object|cannot open shared "
     "object file: (?:Permission denied|Operation not permitted))",
     "the loader may not read or map \\1: its permissions forbid that, its file system is mounted "
     "noexec, or a limit on memory is reached",
     "Check the file and its folders with ls -l and findmnt -T, and the limit with ulimit -v."},
    {"not-a-library", "cannot read file data: Is a directory",
     "the loader was given a folder in place of a library",
     "Give tf.load_op_library the path of the .so file itself."},
    {"two-tensorflows", "Option '[\\w-]+' registered more than once",
     "the process has loaded two copies of LLVM, one of them TensorFlow's: a library has its own, "
     "or is linked to another TensorFlow",
     "Link the op only to the libtensorflow_framework of the TensorFlow that runs it. For a "
     "package, install its release for this TensorFlow.",
     .with = "(?i)tensorflow|\\btf\\b"},
    {"static-tls", "(?<![^\\s'])([^\\s']+): cannot allocate memory in static TLS block",
     "\\1 needs thread-local storage that earlier libraries have used up",
     "Load it first: export LD_PRELOAD=\\1"},
    {"static-tls", "cannot load any more object with static TLS",
     "earlier libraries have used up the thread-local storage of this old C library",
     "Import the package or load its library before the others, or name the library in "
     "LD_PRELOAD. A newer glibc lifts the limit."},
    {"tensorflow-1",
     "No module named '?tensorflow\\.contrib|module "
     "'(?:tensorflow|tensorflow\\.python\\.framework\\.ops)' has no attribute "
     "'(?:contrib|Session|InteractiveSession|ConfigProto|GraphDef|placeholder|variable_scope|get_"
     "variable|get_default_graph|"
     "reset_default_graph|set_random_seed|app|flags|gfile|logging|layers|resource_loader|"
     "NoGradient|NotDifferentiable|RegisterShape)'|"
     "'module' object has no attribute 'RegisterShape'",
     "the program is written for an earlier TensorFlow, 1 or before",
     "opkiln run --tf1 -- COMMAND\nOr use the TensorFlow that it was written for."},
    {"python-2", "Missing parentheses in call to 'print'|name 'xrange' is not defined",
     "the program is written for Python 2", "opkiln run --py2 -- COMMAND"},
    {"no-gpu", "explicitly assigned to \\S*GPU:\\d+ but available devices are \\[(?![^\\]]*:GPU:)",
     "an op is placed on a GPU, and TensorFlow sees none", "See why with: opkiln doctor"},
    {"no-gpu",
     "Cannot dlopen some GPU libraries|CUDA_ERROR_NO_DEVICE|no CUDA-capable device is detected|No "
     "GPU devices found",
     "TensorFlow uses no GPU here: it lacks CUDA's libraries or the driver, or no GPU is visible",
     "See which with: opkiln doctor", .last_resort = TRUE},
    {"no-gpu", "Could not load dynamic library '(libcu(?!pti)[^']+)'",
     "TensorFlow does not find \\1, so it will use no GPU. That is harmless where none is needed",
     "Install the release of that library that this TensorFlow was built with, and put its folder "
     "on LD_LIBRARY_PATH. "
     "To check: opkiln doctor",
     .last_resort = TRUE},
    {"bad-address",
     "(?i)CUDA_ERROR_ILLEGAL_ADDRESS|cudaErrorIllegalAddress|an illegal memory access was "
     "encountered",
     "a GPU kernel used an address that is not its own; CUDA reports that at a later call, so the "
     "text does not "
     "show which. In an op, the usual causes are an index out of range, a host pointer, and a "
     "launch on another stream than TensorFlow's",
     "Find the kernel with: compute-sanitizer python PROGRAM\nCheck its stream with: opkiln "
     "explain LIBRARY.so",
     .last_resort = TRUE},
    {"crash", "std::_Function_handler<[^(]*\\((?:tensorflow::shape_inference|long)",
     "the process crashed where TensorFlow calls a std::function of the op's. That of g++ 4.8 "
     "differs from later ones, so the op and TensorFlow must be built on the same side of that "
     "line. If they are, suspect the function itself",
     "Build the op with g++ 5 or later for TensorFlow 1.15 and 2, and with g++ 4.8 for PyPI's "
     "releases up to 1.14.",
     .with = CRASHED, .last_resort = TRUE},
    {"crash", CRASHED,
     "the process crashed, and the text does not show why. With an op, the usual causes are a "
     "compiler or flags unlike "
     "TensorFlow's (up to 1.14, PyPI's releases need g++ 4.8), host code that reads a GPU tensor, "
     "and an index out of range",
     "Check the library with: opkiln explain LIBRARY.so\nFind the place with: gdb --args python "
     "PROGRAM",
     .with = ABOUT_AN_OP, .last_resort = TRUE},
    {NULL},
};
