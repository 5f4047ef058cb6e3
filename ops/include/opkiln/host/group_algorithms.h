// What host code gets from the headers in cooperative_groups/.
#pragma once

#include <opkiln/host/algorithms.h>
#include <opkiln/host/cooperative_groups.h>
