// What TensorFlow and CUDA say of a call to an op that has loaded, or of a fault in its kernel.
#include "ops/diagnose/symptom.h"

const Symptom kKernelSymptoms[] = {
    {"op-argument",
     "(?|Expected (\\w+) for argument '(\\w+)' not|Expected (\\w+) passed to parameter '(\\w+)' of "
     "op)",
     "the op's argument \\2 must be of type \\1, and the call passes something else",
     "Convert it. An Attr takes a Python value and no tensor; and in Python 3, / gives a float "
     "where // gives an int."},
    {"op-shape", "Shape must be (?:at least |at most )?rank (\\d+) but is rank (\\d+) for",
     "the op's shape function wants an input of rank \\1, and the call passes one of rank \\2",
     "Reshape that input, or check the order of the arguments."},
    {"kernel-check", "Check failed: dtype\\(\\) == expected_dtype",
     "a kernel reads a tensor as another type than the tensor has",
     "Make the type in flat<T>() or tensor<T, N>() that of the Input or Output in REGISTER_OP, "
     "and give each kernel a TypeConstraint."},
    {"kernel-check", "Asking for tensor of (\\d+) ?dimensions from a tensor of (\\d+)",
     "a kernel reads a tensor of \\2 dimensions as one of \\1",
     "Pass an input of the rank that the kernel expects, or correct its tensor<T, N>(). Check the "
     "rank with OP_REQUIRES."},
    {"kernel-check", "Check failed: (?:1 == NumElements\\(\\)|d < dims\\(\\)|new_num_elements ==)",
     "a kernel reads a tensor as if it had another shape",
     "Pass an input of the shape that the kernel expects, and check the shape with OP_REQUIRES."},
    {"kernel-check", "Check failed: IsAligned\\(\\)",
     "a kernel reads a tensor whose data is not aligned as Eigen expects: it is a slice, or the op "
     "was compiled with other processor flags than TensorFlow",
     "Read a slice with unaligned_flat<T>(), or copy it first.\n" REBUILD_WITH_FLAGS},
    {"kernel-check", "Missing (\\d+)-th output from",
     "the kernel returned without setting its output \\1",
     "Call allocate_output or set_output for every output, on every path through Compute."},
    {"unregistered-op", "OpKernel \\('op: \"([\\w>]+)\".{0,400}? for unknown op",
     "a kernel is registered for the op \\1, and the op itself is not",
     "Build the file with its REGISTER_OP into the library, and check that both spell the name "
     "alike. For an op that the program does not use, the message is harmless.",
     .last_resort = TRUE},
    {"bad-address",
     "(?i)CUDA_ERROR_(?:LAUNCH_FAILED|MISALIGNED_ADDRESS)|unspecified launch failure|misaligned "
     "address",
     "a GPU kernel faulted; CUDA reports that at a later call, so the text does not show which. In "
     "an op, the usual causes are an index out of range, a host or misaligned pointer, and a "
     "launch "
     "on another stream than TensorFlow's",
     "Find the kernel with: compute-sanitizer python PROGRAM\nCheck its stream with: opkiln "
     "explain LIBRARY.so",
     .last_resort = TRUE},
    {"other-processor", "Illegal instruction|SIGILL",
     "the process ran an instruction that this processor lacks: TensorFlow or an op's library was "
     "built for a newer one, as with AVX or -march=native",
     "If `import tensorflow` alone does it, install a TensorFlow for this "
     "processor.\nOtherwise: " REBUILD,
     .with = "(?i)tensorflow|\\.so\\b|load_op_library", .last_resort = TRUE},
    {"crash",
     "free\\(\\): invalid (?:pointer|size|next size)|double free or corruption|munmap_chunk\\(\\)|"
     "corrupted (?:size vs|double-linked)",
     "the process's heap is corrupted, and the text does not show why. With an op, the usual "
     "causes "
     "are a write out of range, a compiler or flags unlike TensorFlow's, and a second copy of "
     "TensorFlow or protobuf",
     "Check the library with: opkiln explain LIBRARY.so\nFind the place with: gdb --args python "
     "PROGRAM",
     .with = ABOUT_AN_OP, .last_resort = TRUE},
    {NULL},
};
