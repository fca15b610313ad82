// A counter in global memory through which one block tells another that its writes are there. A block may
// wait only where the device guarantees forward progress, and only for a block that has already started; the
// planner sees to that. All threads must reach each call, and each call is a barrier.

#include "kernels/base/integers.h"

// With the barrier beside it, this releases the block's writes before a signal, and acquires those of other
// blocks after a wait. OpenCL 1.2 promises no order between blocks, so without PTX it is enough only if the
// signals came from an earlier launch.
FUNCTION void device_fence() {
#if HAS_PTX
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

FUNCTION u32 poll_counter(__global u32* counter) {
#if HAS_PTX  // Unlike an atomic, a load does not hold up the blocks that count.
  u32 count;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
  return count;
#else
  return atomic_add(counter, 0);
#endif
}

// Adds 1 to the counter after all of the block's earlier writes. A null counter is left alone.
FUNCTION void signal_counter(__global u32* counter) {
  block_barrier_global();
  if (thread_index() == 0 && counter) {
    device_fence();
    atomic_inc(counter);
  }
}

// Waits until the counter has reached `count`. The block may then read what was written before those signals.
FUNCTION void await_counter(__global u32* counter, u32 count) {
  if (thread_index() == 0 && count != 0) {
    while (poll_counter(counter) < count) continue;
    device_fence();
  }
  block_barrier_global();
}
