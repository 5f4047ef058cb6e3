#include "stand_in/c_constants.h"
