// Places for samples that no period in the data can avoid.

#include "kernels/base/integers.h"

// A fixed fraction for each number, in units of 2^-32, that looks random.
FUNCTION u32 scrambled_fraction(u32 number) {
  const u32 mixed = (number + 1) * 0x9E3779B9u;
  return (mixed ^ mixed >> 15) * 0x85EBCA6Bu;
}
