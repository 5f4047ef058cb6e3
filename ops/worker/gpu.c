// `opkiln-worker gpu` prints what the driver shows this environment.
#include <dlfcn.h>
#include <stdio.h>

#include "base/wire.h"
#include "ops/worker/worker.h"

enum { STUB_LIBRARY = 34, NO_DEVICE = 100, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

// "settled" says that asking again would give the same answer.
static void ask_driver(void *driver, json_t *answer, json_t *gpus) {
  int (*init)(unsigned) = dlsym(driver, "cuInit");
  int (*get_version)(int *) = dlsym(driver, "cuDriverGetVersion");
  int (*get_count)(int *) = dlsym(driver, "cuDeviceGetCount");
  int (*get_device)(int *, int) = dlsym(driver, "cuDeviceGet");
  int (*get_name)(char *, int, int) = dlsym(driver, "cuDeviceGetName");
  int (*get_attribute)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");
  if (!init || !get_version || !get_count || !get_device || !get_name || !get_attribute) {
    wire_put(answer, "problem", "libcuda.so.1 is not NVIDIA's driver library");
    return;
  }
  int version = 0;
  int count = 0;
  get_version(&version);
  json_object_set_new(answer, "driver", json_integer(version));
  int status = init(0);
  if (!status) status = get_count(&count);
  for (int i = 0; i < count && !status; i++) {
    char name[256] = "";
    int device = 0;
    int major = 0;
    int minor = 0;
    status = get_device(&device, i) || get_name(name, sizeof name - 1, device) ||
             get_attribute(&major, CAPABILITY_MAJOR, device) ||
             get_attribute(&minor, CAPABILITY_MINOR, device);
    json_t *gpu = wire_object("name", name, NULL);
    json_object_set_new(gpu, "arch", json_integer(major * 10 + minor));
    if (!status) json_array_append(gpus, gpu);
    json_decref(gpu);
  }
  gboolean none = status == NO_DEVICE || (!status && !count);
  g_autofree char *problem = none ? g_strdup("the driver shows no GPU")
                                  : g_strdup_printf("the driver failed with CUDA error %d", status);
  if (status || none) wire_put(answer, "problem", problem);
  json_object_set_new(answer, "settled", json_boolean(!status || none || status == STUB_LIBRARY));
}

int worker_gpu(int argc, char **argv) {
  (void)argc;
  (void)argv;
  json_t *gpus = json_array();
  g_autoptr(json_t) answer =
      json_pack("{si so sn sb}", "driver", 0, "gpus", gpus, "problem", "settled", 1);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver)
    ask_driver(driver, answer, gpus);
  else
    wire_put(answer, "problem", "no NVIDIA driver is installed (libcuda.so.1 was not found)");
  g_autofree char *text = wire_dump(answer);
  return puts(text) < 0;
}
