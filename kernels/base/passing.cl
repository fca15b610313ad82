// Accesses *in passing*, to memory that will not be used again soon. With PTX they mark their cache lines to
// go first, which keeps others in the cache. As for any pack, an address must be a multiple of `bytes`.

#include "kernels/base/packs.cl"

FUNCTION pack load_in_passing(__global const u8* from, const int bytes) {
#if HAS_PTX
  pack loaded = pack_of(0);
  u32* limb = loaded.limb;
  if (bytes == 16) {
    asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(limb[0]), "=r"(limb[1]), "=r"(limb[2]), "=r"(limb[3])
                 : "l"(from));
  }
  if (bytes == 8)
    asm volatile("ld.global.cs.v2.u32 {%0, %1}, [%2];" : "=r"(limb[0]), "=r"(limb[1]) : "l"(from));
  if (bytes == 4) asm volatile("ld.global.cs.u32 %0, [%1];" : "=r"(limb[0]) : "l"(from));
  if (bytes >= 4) return loaded;
#endif
  return load_pack(from, bytes);
}

FUNCTION void store_in_passing(__global u8* to, pack value, const int bytes) {
#if HAS_PTX
  if (bytes == 16) {
    asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(to), "r"(value.limb[0]), "r"(value.limb[1]), "r"(value.limb[2]), "r"(value.limb[3]));
    return;
  }
#endif
  store_pack(to, value, bytes);
}
