// The probes behind target.h. Each returns a new object.
#pragma once

#include "ops/memo.h"
#include "ops/tensorflow/environment.h"

json_t *python_find(const Caller *caller, GError **error);
json_t *tensorflow_find(const Caller *caller, const json_t *python, GError **error);
json_t *gpus_find(const Caller *caller, GError **error);
// The question that the three CUDA probes share: the places, best first, and the version wanted.
json_t *cuda_find_places(const Caller *caller, Target *target, GError **error);
const json_t *target_cuda_places(Target *target, GError **error);

// These append to `passed_over` the candidates that they turned down.
json_t *compiler_find(const Caller *caller, const char *family, json_t *passed_over,
                      GError **error);
json_t *cuda_find_headers(const Caller *caller, Target *target, json_t *passed_over,
                          GError **error);
json_t *cuda_find_nvrtc(const Caller *caller, Target *target, json_t *passed_over, GError **error);
json_t *cuda_find_nvcc(const Caller *caller, Target *target, json_t *passed_over, GError **error);

// Runs `opkiln-worker VERB [ARGUMENT]` and returns the object that it prints; or NULL.
json_t *worker_ask(const Caller *caller, const char *verb, const char *argument, GError **error);
