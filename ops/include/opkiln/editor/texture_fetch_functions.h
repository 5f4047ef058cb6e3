// clang's CUDA headers include this one, which some installations of CUDA lack. They need none of
// it.
