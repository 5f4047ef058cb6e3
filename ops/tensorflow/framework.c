#include "ops/tensorflow/framework.h"

Framework tensorflow_framework(const char *include, const Strings *features, gboolean gpu) {
  return (Framework){.include = include, .features = features, .gpu = gpu};
}
