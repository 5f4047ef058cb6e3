// What TensorFlow's DCHECK macros expand to under NDEBUG: a message in a branch that is never
// taken.
#pragma once

namespace opkiln {
struct Unheard {
  template <class T>
  Unheard &operator<<(const T &) {
    return *this;
  }
  Unheard &InternalStream() { return *this; }
};

struct Fatal : Unheard {
  Fatal(const char *, int, const char * = nullptr) { __trap(); }
};
}  // namespace opkiln

namespace absl::log_internal {
using NullStream = opkiln::Unheard;
using LogMessageFatal = opkiln::Fatal;
struct Voidify {
  void operator&&(const opkiln::Unheard &) const {}
};
}  // namespace absl::log_internal

// Older releases have their own logging.
namespace tsl::internal {
using LogMessageFatal = opkiln::Fatal;
}
namespace tensorflow::internal {
using LogMessageFatal = opkiln::Fatal;
}
