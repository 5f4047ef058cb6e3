#include "tensorflow/core/framework/op.h"

extern "C" void register_prebuilt();

REGISTER_OP("Prebuilt").Input("x: float");
static const bool registered = (register_prebuilt(), true);
