// What host code gets from cooperative_groups.h, which a host compiler cannot read.
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <unistd.h>

#include <cassert>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ctime>
