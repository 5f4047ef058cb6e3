// What host code gets from the whole of cub.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <opkiln/host/cooperative_groups.h>
#include <opkiln/host/cub_block.h>

#include <array>
#include <atomic>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
