// The reader of setup.py, and of other Python scripts that run a compiler.
#pragma once

#include "ops/targets/reader.h"

void setup_read(Reader *reader);
