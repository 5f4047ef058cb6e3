// Prints what host code gets from the maths that nvcc adds.
#include <stdio.h>

#define SHOW(...) printf("%s: %zu %a\n", #__VA_ARGS__, sizeof(__VA_ARGS__), double(__VA_ARGS__))
#define BOTH(name) SHOW(name(x)), SHOW(name(f)), SHOW(name##f(f))

static void show_functions(double x, float f) {
  BOTH(rsqrt), BOTH(rcbrt), BOTH(sinpi), BOTH(cospi), BOTH(exp10), BOTH(j0), BOTH(y1);
  BOTH(erfinv), BOTH(erfcinv), BOTH(erfcx), BOTH(normcdf), BOTH(normcdfinv);
  float sine, cosine;
  sincospi(f, &sine, &cosine);
  SHOW(sine), SHOW(cosine), SHOW(copysign(f, -x)), SHOW(pow(f, 3)), SHOW(isnan(f)), SHOW(abs(-f));
  SHOW(min(f, x)), SHOW(max(f, NAN)), SHOW(min(NAN, f));
}

int main() {
  for (volatile int i = 1; i < 40; i = i + 1) show_functions(i / 41., i / 43.F);
  SHOW(min(-3, 7U)), SHOW(max(-3L, 7UL)), SHOW(min(short(-2), short(1))), SHOW(min(1LL, -1LL));
  SHOW(umin(-1, 3)), SHOW(umax(-1, 3)), SHOW(llmin(-1, 3)), SHOW(ullmax(-1, 3));
}
