// NVRTC has the runtime's types and device functions built in.
#pragma once

#ifndef CUDART_VERSION
#define CUDART_VERSION OPKILN_CUDA_VERSION
#endif
