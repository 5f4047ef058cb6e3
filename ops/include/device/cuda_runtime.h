#include "stand_in/cuda_libraries.h"
