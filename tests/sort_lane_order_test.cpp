// Short lanes that lie side by side along one axis of an input, and along another of the outputs.

#include "kernels/sort/on_chip/network_sort.h"
#include "tests/support/sort_case.hpp"
#include "tests/support/watched_target.hpp"

namespace lanesort::test {

TEST_CASE("sort: short lanes whose operands each order three long axes their own way") {
  on_miniature_rows([](const target& on) {
    for (u64 seed = 0; seed < 48; ++seed) {
      check_sort(on, {.call = sort_calls[seed % sort_calls.size()],
                      .shape = {11, 13, 9},
                      .options = {.axis = static_cast<int>(seed % 3)},
                      .strided = true,
                      .in_place = seed % 5 == 0,
                      .seed = seed});
    }
  });
}

TEST_CASE("sort: neighbouring threads write neighbouring short lanes, wherever the keys lie") {
  on_miniature_rows([](const target& on) {
    const dims shape{12, 40, 10};
    const device_array keys = to_device(on.q, make_data(dtype::int32, {4800}, distribution::uniform, 1));
    for (const dims& strides : {dims{40, 1, 480}, dims{1, 12, 480}}) {
      watched_target watched(on);
      sort(watched.on.q, keys.elements.as_strided(shape, strides),
           make_array(on.q, dtype::int32, shape).elements, {.axis = 1});
      const auto sorted = watched.last_arguments<detail::network_sort_arguments>();
      CHECK(watched.launches() == 1);
      CHECK(sorted.walk == detail::WALK_ACROSS_LANES);
      CHECK(sorted.operands.shape.axis[1].stride[detail::KEYS_OUT] == 1);
    }
  });
}

}  // namespace lanesort::test
