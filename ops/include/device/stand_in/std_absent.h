// Functions of std that nvcc lets a kernel call, and that have no stand-in. They are declared so
// that a call which would choose one over the user's own function of that name is an error.
#pragma once

#include "std_type_traits.h"

namespace std {

#define OPKILN_ABSENT(name, ...)              \
  template <class A, class B = A, class... C> \
  opkiln_no_result name(__VA_ARGS__);
#define OPKILN_ABSENT_ACCESS(name) OPKILN_ABSENT(name, A &)

OPKILN_ABSENT(gcd, A, B)
OPKILN_ABSENT(lcm, A, B)
OPKILN_ABSENT(__gcd, A, A)
OPKILN_ABSENT(__lg, A)
OPKILN_ABSENT(minmax_element, A, A, C...)
OPKILN_ABSENT(min_element, A, A, B)
OPKILN_ABSENT(max_element, A, A, B)
OPKILN_ABSENT(minmax, const A &, const A &, B)
OPKILN_ABSENT(clamp, const A &, const A &, const A &, B)
OPKILN_ABSENT(min, initializer_list<A>, B)
OPKILN_ABSENT(max, initializer_list<A>, B)
OPKILN_ABSENT(minmax, initializer_list<A>, C...)
OPKILN_ABSENT(distance, A, A)
OPKILN_ABSENT(advance, A &, B)
OPKILN_ABSENT(next, A, ptrdiff_t = 1)
OPKILN_ABSENT(prev, A, ptrdiff_t = 1)
OPKILN_ABSENT(launder, A *)
OPKILN_ABSENT(apply, A &&, B &&)
OPKILN_ABSENT(visit, A &&, C &&...)
OPKILN_ABSENT(make_optional, A &&)
OPKILN_ABSENT(tuple_cat, A &&, C &&...)
OPKILN_ABSENT(forward_as_tuple, A &&, C &&...)
OPKILN_ABSENT_ACCESS(addressof)
OPKILN_ABSENT_ACCESS(as_const)
OPKILN_ABSENT_ACCESS(move_if_noexcept)
OPKILN_ABSENT_ACCESS(data)
OPKILN_ABSENT_ACCESS(empty)
OPKILN_ABSENT_ACCESS(cbegin)
OPKILN_ABSENT_ACCESS(cend)
OPKILN_ABSENT_ACCESS(rbegin)
OPKILN_ABSENT_ACCESS(rend)
OPKILN_ABSENT_ACCESS(crbegin)
OPKILN_ABSENT_ACCESS(crend)

#undef OPKILN_ABSENT
#undef OPKILN_ABSENT_ACCESS

}  // namespace std
