// Few threads, so that the step is slow enough to be overtaken.
__global__ void Step(int n, const float* x, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = 2 * x[i] + 1;
}

void LaunchStep(int n, const float* x, float* y) { Step<<<2, 128>>>(n, x, y); }

// The same through a graph, which is captured on the thread's own default stream.
void LaunchGraph(int n, const float* x, float* y) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed);
  Step<<<2, 128, 0, cudaStreamPerThread>>>(n, x, y);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&runnable, graph, nullptr, nullptr, 0);
  cudaGraphLaunch(runnable, 0);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}
