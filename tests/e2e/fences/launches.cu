// The launchers of tests/cases/kernel_spellings, with no call that differs between CUDA's releases.
__global__ void Nothing() {}

void LaunchStep(int, const float *, float *) { Nothing<<<2, 128>>>(); }
void LaunchGraph(int, const float *, float *) {}
