#pragma once
__constant__ int kOffsets[3] = {-1, 0, 1};
