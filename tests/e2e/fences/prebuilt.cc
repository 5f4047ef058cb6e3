// A kernel that opkiln does not compile. It declares the few functions that it needs.
extern "C" {
int cudaMemset(void *data, int value, unsigned long size);
void *TF_NewStatus();
void *TF_NewKernelBuilder(const char *op, const char *device, void *create,
                          void (*compute)(void *, void *), void *destroy);
void TF_RegisterKernelBuilder(const char *name, void *builder, void *status);

void register_prebuilt() {
  auto compute = [](void *, void *) { cudaMemset(nullptr, 2, 3); };
  TF_RegisterKernelBuilder("Prebuilt",
                           TF_NewKernelBuilder("Prebuilt", "GPU", nullptr, compute, nullptr),
                           TF_NewStatus());
}
}
