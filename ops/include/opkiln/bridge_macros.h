// The macros that token bridges rewrite to. The preprocessor needs these, and no more of bridges.h.
#pragma once

#define OPKILN_NOTHING(...)
// TensorFlow's headers are read with NDEBUG, under which this never evaluated its argument.
#define OPKILN_DCHECK_OK(...) \
  while (false) TF_CHECK_OK(__VA_ARGS__)
#define OPKILN_ENDED_OP_REQUIRES(...) OP_REQUIRES(__VA_ARGS__);
#define OPKILN_ENDED_OP_REQUIRES_OK(...) OP_REQUIRES_OK(__VA_ARGS__);
#define OPKILN_TF_CALL_GPU_NUMBER_TYPES(m) TF_CALL_half(m) TF_CALL_float(m) TF_CALL_double(m)
#define OPKILN_TF_CALL_GPU_ALL_TYPES(m) \
  OPKILN_TF_CALL_GPU_NUMBER_TYPES(m) TF_CALL_bool(m) TF_CALL_complex64(m) TF_CALL_complex128(m)
#define OPKILN_AXIS_KERNEL_LOOP(i, size, axis)                                  \
  for (int i = blockIdx.axis * blockDim.axis + threadIdx.axis; i < (size).axis; \
       i += blockDim.axis * gridDim.axis)
#define OPKILN_QUOTE(...) #__VA_ARGS__
#define OPKILN_SPELL(...) OPKILN_QUOTE(__VA_ARGS__)

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#define opkiln_own_atomicAdd atomicAdd
#endif

// The type in `object.flat<written>()`: tstring for a Tensor's std::string, and else as written.
#define OPKILN_TEXT_OF(written, ...)                                                 \
  decltype(::opkiln::text(::opkiln::is_tensor((__VA_ARGS__), 0), (written *)nullptr, \
                          (::std::string *)nullptr, (::tensorflow::tstring *)nullptr))
#define OPKILN_TEXT(written) OPKILN_TEXT_OF(written, ::opkiln::some<::tensorflow::Tensor>())
