#include "stand_in/std_host_only.h"
