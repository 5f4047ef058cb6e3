// The types of POSIX that host declarations commonly name, as 64-bit Linux has them.
#pragma once

typedef int pid_t;
typedef unsigned long pthread_t;

struct timeval {
  long tv_sec, tv_usec;
};
struct timespec {
  long tv_sec, tv_nsec;
};
