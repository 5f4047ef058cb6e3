// Adapters for members that TensorFlow's small classes lost. bridges.h says how they are used.
#pragma once

#include <opkiln/bridges.h>

#include <string>
#include <type_traits>
#include <utility>

#include "tensorflow/core/framework/allocator.h"
#include "tensorflow/core/lib/core/stringpiece.h"

namespace opkiln {

// StringPiece was a class of TensorFlow's, and is a string_view now.
struct OldStringPiece {
  using Piece = ::tensorflow::StringPiece;
  template <class View>
  struct Wrapped {
    View &view;
    ::std::string ToString() const { return {view.data(), view.size()}; }
    bool contains(Piece part) const { return view.find(part) != Piece::npos; }
    bool contains(char part) const { return view.find(part) != Piece::npos; }
    bool starts_with(Piece start) const { return view.substr(0, start.size()) == start; }
    bool starts_with(char start) const { return starts_with(Piece(&start, 1)); }
    bool ends_with(Piece end) const {
      return view.size() >= end.size() && view.substr(view.size() - end.size()) == end;
    }
    bool ends_with(char end) const { return ends_with(Piece(&end, 1)); }
    bool Consume(Piece start) const {
      const bool found = starts_with(start);
      if (found) view.remove_prefix(start.size());
      return found;
    }
  };
  template <class View, class = typename Only<View, Piece>::type>
  static Wrapped<View> wrap(View &view) {
    return {view};
  }
};

// `Result` is a reference for an lvalue, whose value stays where it is.
struct OldStatusOr {
  template <class Result>
  struct Wrapped {
    Result &&result;
    auto ValueOrDie() const -> decltype(some<Result>().value()) {
      return static_cast<Result &&>(result).value();
    }
    auto ConsumeValueOrDie() const { return std::move(result).value(); }
  };
  template <class Result>
  static auto pick(Result &result, int) -> decltype(void(result.ValueOrDie()));
  template <class Result>
  static auto pick(Result &result, long)
      -> decltype(result.IgnoreError(), result.status().raw_code(), void(result.value()), 0);
  template <class Result, class = typename Only<decltype(pick(some<Result &>(), 0)), int>::type>
  static Wrapped<Result> wrap(Result &&result) {
    return {static_cast<Result &&>(result)};
  }
};

// no_retry_on_failure became its opposite.
struct OldAllocationAttributes {
  template <class Flag>
  struct Opposite {
    Flag &flag;
    operator bool() const { return !flag; }
    bool operator=(bool value) const { return !(flag = !value); }
    bool operator=(const Opposite &other) const { return *this = bool(other); }
  };
  template <class Flag>
  struct Wrapped {
    Opposite<Flag> no_retry_on_failure;
  };
  template <class Attributes,
            class = typename Only<Attributes, ::tensorflow::AllocationAttributes>::type>
  static auto wrap(Attributes &attributes)
      -> Wrapped<typename std::remove_reference<decltype((attributes.retry_on_failure))>::type> {
    return {{attributes.retry_on_failure}};
  }
};

}  // namespace opkiln
