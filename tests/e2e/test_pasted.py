"""`opkiln explain -`: each kind of error, several in one text, and the forms that a paste takes."""

import html
import importlib.util
import json
import re
import textwrap
from pathlib import Path

import pytest

import support

HERE = Path(importlib.util.find_spec("tensorflow").origin).parent
SITE = "/srv/env/lib/python3.7/site-packages"
INCLUDE = f"{SITE}/tensorflow/include"
ABSENT = "No such file or directory"
UNOPENED = f"cannot open shared object file: {ABSENT}"
NO_KERNEL = "No OpKernel was registered to support Op 'Blur' used by node Blur with these attrs: "


def findings(opkiln, text):
    done = opkiln("explain", "-", "--json", input=text, check=False)
    return json.loads(done.stdout)["findings"]


def causes(opkiln, text):
    return [finding["cause"] for finding in findings(opkiln, text)]


def needs(symbol, library="./blur.so"):
    return f'File "{SITE}/tensorflow/x.py"\nNotFoundError: {library}: undefined symbol: {symbol}'


def lacks(header, includer="blur.cc"):
    return f"{includer}:3:10: fatal error: {header}: {ABSENT}\ncompilation terminated."


# fmt: off
KINDS = [
    ("no-nvcc", "opkiln run", "build.sh: 2: /opt/cuda-9.0/bin/nvcc: not found\n"
                              f"g++: error: blur.cu.o: {ABSENT}"),
    ("missing-input", "blur.cu.o", f"g++: error: blur.cu.o: {ABSENT}"),
    ("missing-input", "own folder", f"cc1plus: fatal error: src/blur.cc: {ABSENT}"),
    ("no-compiler", "g++-4.8", "make: g++-4.8: Command not found"),
    ("no-tensorflow", "no-build-isolation", "ModuleNotFoundError: No module named 'tensorflow'"),
    ("no-tensorflow", "python3", "/bin/sh: 1: python: not found"),
    ("no-program", "bazel", "./build.sh: line 9: bazel: command not found"),
    ("not-built", "Give tf.load_op_library ./blur.so", f"NotFoundError: blur.so: {UNOPENED}"),
    ("not-built", "--no-cache-dir", "ImportError: Extension shapes.tf has not been built"),
    ("build-flags", "as C++17", needs("_ZN10tensorflow4readESt17basic_string_viewIcSt11char_traitsIcEEPSs")),
    ("unregistered-op", "does not reach", "Loading servable: {name: a} failed: Op type not registered 'Blur'"),
    ("framework-not-linked", "get_link_flags", "ld: can't find -ltensorflow_framework"),
    ("no-xla-kernel", "on the host", "No registered 'Blur' OpKernel for XLA_TPU_JIT devices"),
    ("other-tensorflow", "2.4, and runs with 2.6", "blur was built against TensorFlow 2.4.1, but 2.6.0 is installed"),
    ("cxx-abi", "get_compile_flags", "blur was built with _GLIBCXX_USE_CXX11_ABI=0 but TensorFlow has _GLIBCXX_USE_CXX11_ABI=1"),
    ("crash", "g++ 4.8", "SIGSEGV in std::_Function_handler<void (long long, long long), Work>::_M_invoke"),
    ("moved-header", "either", lacks("third_party/eigen3/Eigen/Core")),
    ("bad-flag", "-Xcompiler", "`NVCC fatal : Unknown option 'fopenmp'`"),
    ("broken-command", "backslash", "build.sh: line 4: -lcudart: command not found"),
    ("gradient-count", "None", "ValueError: Num gradients 1 generated for op name: blur"),
    ("not-a-module", "load_op_library", "dynamic module does not define init function (initblur)"),
    ("unregistered-op", "remote", "/job:worker/task:0: Op type not registered 'Addons>Blur' in binary"),
    ("cuda-version", "CUDA 9", 'blur.cu(7):error: class "__half" has no member "x"'),
    ("old-status", "Status()", "error: 'OK' is not a member of 'tsl::Status'"),
    ("moved-header", "does not ship it", lacks("tensorflow/stream_executor/stream.h")),
    ("changed-api", "became Gpu", 'tensorflow/core/util/old.h(5): error: class "Eigen::GpuDevice" has no member "maxCudaThreadsPerBlock"'),
    ("missing-macro", "EIGEN_USE_GPU", "blur.cc:9:4: error: invalid use of incomplete type 'const struct Eigen::GpuDevice'"),
    ("not-built", "processor", f"{SITE}/shapes/_ops.so: {UNOPENED}"),
    ("compiler-crash", "-ccbin", "/usr/include/c++/9/tuple:4:2: internal compiler error: Segmentation fault"),
    ("bad-flag", "empty value", "nvcc fatal : Value '' is not defined for option 'x'"),
    ("include-path", "-I", "blur.cc:2:10: fatal error: 'tensorflow/core/framework/op.h' file not\n   found"),
    ("missing-input", "blur.o", f"g++:error:blur.o:{ABSENT}"),
    ("not-built", "Windows", "NotFoundError: D:\\my work\\blur.so not found"),
    ("moved-header", "cuda_kernel_helper.h", lacks("tensorflow/core/util/gpu_kernel_helper.h")),
    ("include-path", "nsync", f"{INCLUDE}/mutex.h:2:9: fatal error: nsync_mu.h: no such a file"),
    ("bazel-version", ".bazelversion", "no such package '@local_config_cuda//': gone; pass the flag --incompatible_x=false"),
    ("cxx-library", "libc++", needs("_ZN10tensorflow4readERKNSt3__112basic_stringIcNS0_11char_traitsIcEENS0_9allocatorIcEEEE")),
    ("framework-not-linked", "get_link_flags", needs("_ZN10tensorflow8OpKernelD2Ev")),
    ("other-tensorflow", "another Abseil", needs("_ZN10tensorflow7strings6StrCatEN4absl14lts_2020_09_2311string_viewE")),
    ("unregistered-op", "does not reach", """{ "error": "Op type not registered 'Blur' in binary" }"""),
    ("cxx-abi", "ABI=1", f"['/a/_k.so: {UNOPENED}', '/b/_k.so: undefined symbol: _ZN10tensorflow6Status12empty_stringEv']"),
    ("old-compiler", "GCC 10", f'{INCLUDE}/absl/base/policy_checks.h:59:2: error: #error "This package requires GCC 10 or higher."'),
    ("old-compiler", "first on PATH", "nvcc fatal   : Unknown option '-expt-relaxed-constexpr'"),
    ("static-tls", "LD_PRELOAD", "dlopen: cannot load any more object with static TLS"),
    ("no-such-function", "once", "blur = _blur_op_module.blur\nAttributeError: 'module' object has no attribute 'blur'"),
    ("no-kernels", "TPU", "No OpKernel was registered to support Op 'AllToAll'. Registered kernels: <no registered kernels>"),
    ("library-version", "libedit.so.2", needs("tputs", "/opt/conda/lib/libedit.so.2")),
    ("unregistered-op", "tf_sentencepiece", "Op type not registered 'SentencepieceEncodeDense' in binary"),
    ("op-argument", "size must be of type int", "TypeError: Expected int for argument 'size' not 2.0."),
    ("op-shape", "rank 4", "ValueError: Shape must be rank 4 but is rank 3 for 'Blur'"),
    ("kernel-check", "flat<T>", "F tensor.cc:9] Check failed: dtype() == expected_dtype (1 vs. 2)"),
    ("kernel-check", "3 dimensions as one of 4", "Asking for tensor of 4 dimensions from a tensor of 3 dimensions"),
    ("kernel-check", "shape", "F tensor.cc:9] Check failed: 1 == NumElements() (1 vs. 6)"),
    ("kernel-check", "slice", "F tensor.h:9] Check failed: IsAligned()"),
    ("kernel-check", "output 1", "InternalError: Missing 1-th output from {{node Blur}}"),
    ("unregistered-op", "REGISTER_OP", """OpKernel ('op: "Blur" device_type: "CPU"') for unknown op: Blur"""),
    ("bad-address", "compute-sanitizer", "failed to query event: CUDA_ERROR_LAUNCH_FAILED"),
    ("other-processor", "AVX", "loading ./blur.so\nIllegal instruction (core dumped)"),
    ("crash", "heap", "free(): invalid pointer\n./blur.so(+0x1234)"),
    ("not-readable", "noexec", "/a/blur.so: cannot open shared object file: Permission denied"),
    ("not-readable", "noexec", "/a/blur.so: failed to map segment from shared object"),
    ("not-a-library", "folder", "/a/blur: cannot read file data: Is a directory"),
    ("not-built", "absent", "The file to load file system plugin from does not exist.: '/a/libio.so'"),
    ("two-tensorflows", "LLVM", "import tensorflow\nCommandLine Error: Option 'x' registered more than once!"),
    ("nvcc-mixed", "link", "nvcc fatal   : Path to libdevice library not specified"),
    ("host-compiler", "-ccbin", "nvcc fatal   : Failed to preprocess host compiler properties."),
    ("bad-object", "binutils", "ld: blur.o: unrecognized relocation (0x2a) in section `.text'"),
    ("bad-object", "cut short", "blur.o: file not recognized: file format not recognized"),
    ("not-configured", "CMake", "Could NOT find TensorFlow (missing: TensorFlow_LIBRARIES)"),
    ("missing-input", "blur.cc", "make: *** No rule to make target 'blur.cc', needed by 'blur.so'."),
    ("cxx-standard", "c++11", f'{INCLUDE}/mutex.h(3): error: identifier "nullptr" is undefined'),
    ("other-tensorflow", "op's own", needs("_ZN10tensorflow6BlurOp4InitEv")),
    ("architecture", "instruction", "ptxas a.ptx, line 9; error   : Feature 'mma' requires .target sm_70"),
    ("two-eigens", "system's", "/usr/include/eigen3/Eigen/Core:9:2: error: redefinition of 'struct A'"),
    ("cxx-abi", "Input(std::string)", needs("_ZN10tensorflow12OpDef\nBuilder5InputESs")),
    ("unregistered-op", "Python function", "Op type not registered 'PyFunc' in binary"),
    ("no-gradient", "jit_compile=False", "gradient registry has no entry for: XlaPad"),
    ("no-gradient", "TensorFlow's own", "gradient registry has no entry for: Qr"),
    ("missing-library", "the op's own", f"libblur.so: {UNOPENED}"),
    ("no-gpu", "harmless", f"Could not load dynamic library 'libcublas.so.11'; dlerror: libcublas.so.11: {UNOPENED}"),
    ("launch-size", "empty", "InternalError: cudaErrorInvalidConfiguration"),
    ("not-built", "ops\\_blur.so", "NotFoundError: shapes\\ops\\_blur.so not found"),
    ("cxx-abi", "not linked", needs("\\_ZNK10tensorflow8OpKernel11TraceStringB5cxx11ERKNS\\_15OpKernelContextEb")),
    ("wrong-shell", "bash", "build.sh: 4: build.sh: Bad substitution"),
    ("no-gradient", "RegisterGradient", "LookupError: No gradient defined for operation 'blur'"),
    ("wrong-shell", "bash", 'build.sh: 1: Syntax error: "(" unexpected'),
    ("line-endings", "sed", "build.sh: line 2: $'\\r': command not found"),
    ("architecture", "no longer", "nvcc fatal   : Unsupported gpu architecture 'compute_30'"),
    ("architecture", "is older", "nvcc fatal : Value 'sm_90' is not defined for option 'gpu-name'"),
    ("old-compiler", "g++ 7", "g++: error: unrecognized command line option '-std=c++17'"),
    ("bad-flag", "-Xcompiler -fPIC", "nvcc fatal   : Unknown option '-fPIC'"),
    ("not-shared", "-shared", "(.text+0x1b): undefined reference to `main'"),
    ("not-pic", "-Xcompiler", "ld: blur.o: relocation R_X86_64_32 against `.bss' can not be used "
                              "when making a shared object; recompile with -fPIC"),
    ("framework-not-linked", "get_link_flags", "ld: cannot find -ltensorflow_framework"),
    ("missing-library", "/usr/local/cuda/lib64", f"ld: cannot find -lcudart: {ABSENT}"),
    ("missing-library", "libfftw3-dev", "ld: cannot find -lfftw3"),
    ("framework-not-linked", "-shared", "a.cc:(.text+0x9): undefined reference to "
                                        "`tensorflow::OpKernel::~OpKernel()'"),
    ("include-path", "nsync/public", lacks("nsync_mu.h", f"{INCLUDE}/tensorflow/core/mutex.h")),
    ("include-path", "a link", lacks("third_party/gpus/cuda/include/cuda.h", f"{INCLUDE}/a.h")),
    ("include-path", "copy of its sources", lacks("absl/types/span.h", "tf/tensorflow/core/a.h")),
    ("tensorflow-headers", "not a mistake", lacks("tsl/gone.h", f"{INCLUDE}/tensorflow/core/a.h")),
    ("missing-header", "-I/usr/local/cuda/include", lacks("cuda_runtime.h")),
    ("generated-header", "protoc", lacks("shape.pb.h")),
    ("ndebug", "-DNDEBUG", f"{INCLUDE}/absl/strings/string_view.h(9): error: constexpr function "
                           "return is non-constant"),
    ("relaxed-constexpr", "--expt", f"{INCLUDE}/Eigen/Core(9): error: calling a constexpr __host__ "
                                    'function("real") from a __device__ function("f")'),
    ("cxx-standard", "c++17", f"{INCLUDE}/tsl/a.h:4:1: error: expected ';' before '}}' token\n"
                              f"{INCLUDE}/tsl/a.h:9:8: error: 'optional' in namespace 'std' does not "
                              "name a template type\n"
                              "blur.cc:7:2: error: 'OK' is not a member of 'tsl::Status'"),
    ("protobuf-version", "first on the include path", f"{INCLUDE}/a.pb.h:12:2: error: #error This file was generated "
                                     "by a newer version of protoc which is"),
    ("host-compiler", "-ccbin", "/usr/include/c++/11/bits/std_function.h:435:145: error: parameter "
                                "packs not expanded with '...':"),
    ("not-cuda", "-x cu", "blur.cu.cc:4:1: error: '__global__' does not name a type"),
    ("changed-api", "opkiln build", 'blur.cu(8): error: identifier "CudaLaunchConfig" is undefined'),
    ("missing-include", "<cstdint>", "blur.h:2:1: error: 'uint32_t' does not name a type"),
    ("generated-header", "Do not edit", "out/shape.pb.h:40:3: error: expected ';' before 'x'"),
    ("cxx-abi", "ABI=0", needs("_ZN10tensorflow7strings6StrCatB5cxx11ERKNS0_8AlphaNumE")),
    ("cxx-abi", "tensorflow-addons", needs("_ZN10tensorflow12OpDefBuilder5InputESs",
                                           f"{SITE}/tensorflow_addons/_ops.so")),
    ("other-tensorflow", "tensorflow-text", needs("_ZN3tsl4goneB5cxx11Ev",
                                                  f"{SITE}/tensorflow_text/_ops.so")),
    ("other-tensorflow", "package shapes", needs("_ZN6tflite4shim4goneEv", f"{SITE}/shapes/a.so")),
    ("mixed-installation", "Uninstall", needs("_ZN10tensorflow4goneEv",
                                              f"{SITE}/tensorflow/core/kernels/libtfkernel_a.so")),
    ("missing-source", "instantiat", needs("_ZN10tensorflow7functor4BlurIN5Eigen9GpuDeviceEfEclEv")),
    ("missing-library", "opencv", needs("_ZN2cv3Mat10deallocateEv")),
    ("device-link", "-dlink", needs("__cudaRegisterLinkedBinary_12_blur_cu")),
    ("other-python", "Python", needs("PyString_FromString")),
    ("glibcxx", "-lstdc++", needs("__gxx_personality_v0")),
    ("framework-not-linked", "get_link_flags", "dlopen(./blur.so, 6): Symbol not found: "
                                               "__ZTIN10tensorflow8OpKernelE"),
    ("other-tensorflow", ".so.2 from 2.0", f"libtensorflow_framework.so.1: {UNOPENED}"),
    ("not-built", "absolute path", f"NotFoundError: /srv/build/libblur.so: {UNOPENED}"),
    ("missing-library", "LD_LIBRARY_PATH", f"NotFoundError: libblur.so: {UNOPENED}"),
    ("unregistered-op", "load_op_library", "Op type not registered 'Blur' in binary running on a"),
    ("unregistered-op", "import tensorflow_text", "Op type not registered 'SentencepieceOp' in"),
    ("no-kernels", "GOOGLE_CUDA", NO_KERNEL + "[]\nRegistered devices: [CPU, GPU]\n"
                                  "Registered kernels:\n  <no registered kernels>"),
    ("no-gpu-kernel", "sees no GPU", NO_KERNEL + "[T=DT_FLOAT]\nRegistered devices: [CPU, XLA_GPU]\n"
                                     "Registered kernels:\n  device='GPU'; T in [DT_FLOAT]"),
    ("op-type", "T=DT_HALF", NO_KERNEL + "[T=DT_HALF]\nRegistered devices: [CPU]\n"
                             "Registered kernels:\n  device='CPU'; T in [DT_FLOAT, DT_DOUBLE]"),
    ("no-gpu-kernel", "placed on the GPU", "No registered 'Blur' OpKernel for 'GPU' devices "
                                           "compatible with node Blur. Registered:  device='CPU'"),
    ("no-gradient", 'RegisterGradient("Blur")', "No gradient defined for operation 'b' (op type: Blur)"),
    ("no-xla-kernel", "jit_compile=False", "No registered 'Blur' OpKernel for XLA_CPU_JIT devices"),
    ("tensorflow-gpu-code", "does not help", "tf_gpu_runtime_wrappers.cc:40] loading failed with "
                                             "'CUDA_ERROR_INVALID_PTX'"),
    ("no-gpu-code", "does not show whether", "launch failed: CUDA_ERROR_INVALID_PTX"),
    ("ndebug", "-DNDEBUG", "F refcount.h:90] Check failed: ref_.load() == 0 (1 vs. 0)"),
    ("not-convertible", "Lite", "RuntimeError: Encountered unresolved custom op: Blur."),
    ("no-such-function", "snake_case", f"module '{'0a' * 16}' has no attribute 'Blur'"),
]
# fmt: on


@pytest.mark.parametrize("cause, words, text", KINDS, ids=[row[0] for row in KINDS])
def test_each_kind(opkiln, cause, words, text):
    (finding,) = findings(opkiln, text)
    assert finding["cause"] == cause
    assert words in "\n".join([finding["message"], *finding["details"], finding["fix"]])
    assert not finding.get("assumes")


@pytest.mark.parametrize(
    "path",
    [
        f"{INCLUDE}/tensorflow/core/framework/op.h",
        f"{INCLUDE}/absl/base/casts.h",
        "third_party/eigen3/Eigen/src/Core/Map.h",
        "/opt/include/google/protobuf/arena.h",
        "/usr/local/cuda-11.2/bin/../targets/x86_64-linux/include/cuda_fp16.hpp",
        "/usr/include/c++/9/bits/stl_algo.h",
        "/usr/include/stdlib.h",
        "C:\\env\\lib\\site-packages\\tensorflow\\include\\tsl\\platform\\env.h",
    ],
)
def test_an_error_in_a_librarys_header_is_not_the_users(opkiln, path):
    (finding,) = findings(opkiln, f"{path}(31): error: expected an identifier")
    assert finding["cause"] == "library-header"
    assert finding["fix"].startswith("Leave the header as it is")


LOG = f"""nvcc fatal   : Unsupported gpu architecture 'compute_20'
g++ -shared blur.cc -o blur.so
In file included from blur.cc:2:
{INCLUDE}/tensorflow/core/platform/mutex.h:25:22: fatal error: nsync_cv.h: {ABSENT}
compilation terminated.
g++ -shared warp.cc -o warp.so
warp.cc:12:18: error: 'OK' is not a member of 'tensorflow::Status'
/usr/bin/ld: cannot find -ltensorflow_framework
Traceback (most recent call last):
  File "train.py", line 4, in <module>
tensorflow.python.framework.errors_impl.NotFoundError: /srv/work/vision/operators/build/zoom.so: \
undefined symbol: _ZN10tensorflow12OpDefBuilder5InputESs
LookupError: gradient registry has no entry for: Zoom
"""
CAUSES = "architecture include-path old-status framework-not-linked cxx-abi no-gradient".split()


def each_line(change):
    return lambda text: "\n".join(map(change, text.splitlines()))


def in_chinese(text):
    text = text.replace("fatal error: ", "致命错误\uff1a").replace(" error: ", " 错误\uff1a")
    return text.replace(ABSENT, "没有那个文件或目录").replace("cannot find ", "找不到 ")


FORMS = {
    "plain": str,
    "crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "colours": lambda text: re.sub(r"(fatal )?error:", "\x1b[01;31m\x1b[K\\g<0>\x1b[m\x1b[K", text),
    "quoted": each_line(lambda line: "> > " + line),
    "fenced": lambda text: f"It fails:\n```shell\n{text}```\nWhy?",
    "flattened": lambda text: " ".join(text.split()),
    "word-wrapped": each_line(lambda line: textwrap.fill(line, 50, break_long_words=False)),
    "terminal": each_line(lambda line: "\n".join(re.findall(".{1,80}", line))),
    "framed": each_line(
        lambda line: "\n".join(f"\u2502 {part:70} \u2502" for part in re.findall(".{1,70}", line))
    ),
    "curly": lambda text: re.sub("'([^']*)'", "\u2018\\1\u2019", text),
    "html": html.escape,
    "repr": lambda text: repr(text.encode()),
    "pip": each_line(lambda line: "      " + line),
    "docker": each_line(lambda line: "#9 12.34 " + line),
    "chinese": in_chinese,
    "german": lambda text: (
        text.replace("fatal error", "schwerwiegender Fehler")
        .replace(" error:", " Fehler:")
        .replace(ABSENT, "Datei oder Verzeichnis nicht gefunden")
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_cause_in_order_however_it_was_pasted(opkiln, form):
    assert causes(opkiln, FORMS[form](LOG)) == CAUSES


def test_a_header_has_not_moved_where_the_script_could_not_ask_tensorflow(opkiln):
    text = "Failed to load the native TensorFlow runtime.\n" + lacks(
        "third_party/eigen3/Eigen/Core"
    )
    assert causes(opkiln, text) == ["no-tensorflow", "include-path"]


def test_that_the_tensorflow_here_has_a_function_does_not_decide(opkiln):
    symbol = "_ZN10tensorflow15OpKernelContext5inputESt17basic_string_viewIcSt11char_traitsIcEEPPKNS_6TensorE"
    (finding,) = findings(opkiln, f"blur.so: undefined symbol: {symbol}")
    assert finding["cause"] == "cxx-standard" and "here has the symbol" in finding["details"][0]
    assert causes(opkiln, f"{HERE}/x.py\nundefined symbol: {symbol}") == ["framework-not-linked"]


def test_a_flood_of_errors_is_said_to_be_cut_short(opkiln):
    text = "".join(f"undefined reference to `f{i}()'\n" for i in range(1000))
    assert causes(opkiln, text) == ["missing-source", "long-text"]
    assert causes(opkiln, "undefined reference to `f()'\n" * 1000) == ["missing-source"]


def test_one_cause_with_two_fixes_is_two_findings(opkiln):
    first, second = findings(opkiln, lacks("boost/any.hpp") + "\n" + lacks("fftw3.h"))
    assert "Boost" in first["message"] and "FFTW" in second["message"]


def test_an_answer_from_the_tensorflow_here_says_so(opkiln):
    text = "blur.so: undefined symbol: _ZTIN10tensorflow8OpKernelE"
    said = opkiln("explain", "-", input=text, check=False).stdout
    assert re.search(r"assumes that the error came from TensorFlow 2\.\d+", said)
    assert str(HERE) in said
    (elsewhere,) = findings(opkiln, f"{SITE}/tensorflow/x.py\n{text}")
    assert str(HERE) not in elsewhere["fix"] and not elsewhere.get("assumes")
    (here,) = findings(opkiln, f"{HERE}/x.py\n{text}")
    assert str(HERE) in here["fix"] and not here.get("assumes")


@pytest.mark.parametrize(
    "text",
    [
        f"W dso_loader.cc:64] Could not load dynamic library 'libnvinfer.so.7'; dlerror: "
        f"libnvinfer.so.7: {UNOPENED}",
        f"{INCLUDE}/Eigen/Core(9): warning: calling a constexpr __host__ function is not allowed",
        f"FileNotFoundError: [Errno 2] {ABSENT}: 'data/train.h5'",
        f"NotFoundError: data/model.ckpt; {ABSENT}",
        "I get an undefined symbol error when I import it",
        "_C.so: undefined symbol: _ZN3c105ErrorC1Ev",
        "Segmentation fault (core dumped)",
    ],
    ids=range(7),
)
def test_silence_where_the_text_shows_no_cause(opkiln, text):
    assert findings(opkiln, text) == []


def test_no_package_name_is_made_up(opkiln):
    (finding,) = findings(opkiln, "ld: cannot find -lshapes")
    assert not re.search("apt|pip|conda", finding["fix"])
    for path in (support.ROOT / "ops/diagnose").glob("*.c"):
        assert not re.search(r'install [^"\n]*\\\\[12]', path.read_text()), path
