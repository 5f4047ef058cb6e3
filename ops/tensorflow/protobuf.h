// The Protocol Buffers inside TensorFlow. A release is a number, as its headers give it: 6031001 is
// 6.31.1.
#pragma once

#include "ops/tensorflow/installation.h"

// What the names of Protocol Buffers' own headers and .proto files start with.
#define PROTOBUF_FOLDER "google/protobuf/"

// That of TensorFlow's headers; 0 where it has none.
int protobuf_release(const TensorFlow *tensorflow);
// As "6.31.1".
char *protobuf_release_name(int release);
// Whether what `protoc --version` printed is that of `release`.
gboolean protobuf_is_protoc_of(const char *printed, int release);
// The release that generated the header `text`, where the headers of `release` refuse it; else 0.
int protobuf_misfit(const char *text, int release);
// A serialized FileDescriptorSet of TensorFlow's .proto files `names` and all that they import,
// taken from its libraries, since most releases ship no .proto text. Those in PROTOBUF_FOLDER are
// left out unless `with_standard`.
GByteArray *protobuf_descriptors(const TensorFlow *tensorflow, const Strings *names,
                                 gboolean with_standard, GError **error);
