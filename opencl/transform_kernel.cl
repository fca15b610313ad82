// A user's expression on the elementwise engine; cuda/transform_kernel.cuh is its twin. Each type is a code
// of the table below, or 0 for an absent input.

#pragma parameters WIDE TILED OUT_TYPE A_TYPE B_TYPE C_TYPE

#include "kernels/base/halves.cl"
#include "kernels/base/packs.cl"
#include "kernels/elementwise/map.h"

// A code is a hundred times the kind, plus the width in bytes.
#define ELEMENT_TYPE(code, type, from_bits, to_bits)                \
  typedef type value_##code;                                        \
  FUNCTION type read_##code(u64 bits) { return (type)(from_bits); } \
  FUNCTION u64 write_##code(type value) { return (u64)(to_bits); }

ELEMENT_TYPE(101, uchar, bits, value)
ELEMENT_TYPE(102, ushort, bits, value)
ELEMENT_TYPE(104, uint, bits, value)
ELEMENT_TYPE(108, ulong, bits, value)
ELEMENT_TYPE(201, char, bits, value)
ELEMENT_TYPE(202, short, bits, value)
ELEMENT_TYPE(204, int, bits, value)
ELEMENT_TYPE(208, long, bits, value)
ELEMENT_TYPE(302, float, from_half((u16)bits), to_half(value))
ELEMENT_TYPE(304, float, as_float((u32)bits), as_uint(value))
#ifdef cl_khr_fp64
ELEMENT_TYPE(308, double, as_double(bits), as_ulong(value))
#endif
ELEMENT_TYPE(402, float, from_bfloat16((u16)bits), to_bfloat16(value))
ELEMENT_TYPE(501, bool, bits, value)

#define OF_TYPE(prefix, code) JOINED(prefix, code)

enum {
  OUT_BYTES = OUT_TYPE % 100,
  A_BYTES = A_TYPE % 100,
  B_BYTES = B_TYPE % 100,
  C_BYTES = C_TYPE % 100,
  OPERATIONS = 1,
  LIMB_OPERATIONS = 0
};

// Where one side of `?:` is a widened 8- or 16-bit integer and the other a constant, Mesa narrows the
// constant to the wrong type, and then gives wrong values or crashes. So there the host puts this macro after
// each `?` of the expression. It is a factor of 1 that Mesa cannot see through.
#define IS_NARROW_INTEGER(code) (code != 0 && code < 300 && code % 100 <= 2)
#if IS_NARROW_INTEGER(A_TYPE) || IS_NARROW_INTEGER(B_TYPE) || IS_NARROW_INTEGER(C_TYPE)
#define CHOICE_GUARD (1 - (int)get_global_offset(1))*
#else
#define CHOICE_GUARD
#endif

// Each path is a program of its own, and all must round alike.
#pragma OPENCL FP_CONTRACT OFF

FUNCTION pack apply(const map_arguments* arguments_, const int operation_, pack a_, pack b_, pack c_) {
  const OF_TYPE(value_, A_TYPE) a = OF_TYPE(read_, A_TYPE)(bits_in(a_));
#if B_TYPE
  const OF_TYPE(value_, B_TYPE) b = OF_TYPE(read_, B_TYPE)(bits_in(b_));
#endif
#if C_TYPE
  const OF_TYPE(value_, C_TYPE) c = OF_TYPE(read_, C_TYPE)(bits_in(c_));
#endif
  return pack_of(OF_TYPE(write_, OUT_TYPE)((
#include <expression>
      )));
}

#include "kernels/elementwise/map.cl"

FUNCTION void run(const map_arguments* a, map_buffers buffers, __local u32* exchange, __local u8* shared) {
  map_elements(a, buffers, shared);
}
