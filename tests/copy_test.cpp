#include <cstdint>
#include <vector>

#include "tests/support/targets.hpp"

namespace lanesort::test {

TEST_CASE("copy: a transposed and flipped view lands in every second slot") {
  on_each_device([](const target& on) {
    const auto source = upload(on.q, std::vector<std::int16_t>{1, 2, 3, 4, 5, 6}, {2, 3});
    const auto wide = upload(on.q, std::vector<std::int16_t>(12, -1), {3, 4});
    copy(on.q, source.transpose(0, 1).flip(0), wide.slice(1, 0, 4, 2));
    CHECK(download(on.q, wide) == std::vector<std::int16_t>{3, -1, 6, -1, 2, -1, 5, -1, 1, -1, 4, -1});
  });
}

}  // namespace lanesort::test
