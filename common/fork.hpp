#pragma once

// Drivers keep threads and locks that fork does not copy, so a child that calls into one waits for ever.

namespace lanesort::detail {

// Call before using a driver. Throws in a child that was forked after its parent had called this.
void enter_driver();

// Whether this is such a child. Destructors leave the driver's objects alone there.
bool in_forked_child() noexcept;

}  // namespace lanesort::detail
