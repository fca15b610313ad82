#include "tests/support/operations.hpp"

namespace lanesort::test {
namespace {

using views = std::vector<any_view>;
using operands = std::vector<operand>;

constexpr i64 lanes = 2;

// Operands of these types, all of one shape.
auto rows_of(const std::vector<dtype>& types) {
  return [types](i64 length) {
    operands all;
    for (const dtype type : types) all.push_back({type, {lanes, length}});
    return all;
  };
}

void add_sorts(std::vector<operation>& all) {
  for (const auto& [name, algorithm] : {std::pair{"", sort_algorithm::automatic},
                                        {"bitonic ", sort_algorithm::bitonic},
                                        {"radix ", sort_algorithm::radix}}) {
    const sort_options options{.algorithm = algorithm};
    all.push_back({name + std::string("sort"), rows_of({dtype::float32, dtype::float32}),
                   [=](const queue& q, const views& x) { sort(q, x[0], x[1], options); }});
    all.push_back({name + std::string("sort_by_key in place"), rows_of({dtype::float32, dtype::int32}),
                   [=](const queue& q, const views& x) { sort_by_key(q, x[0], x[1], x[0], x[1], options); }});
  }
  all.push_back({"argsort", rows_of({dtype::float32, dtype::int64}),
                 [](const queue& q, const views& x) { argsort(q, x[0], x[1].flip(1)); }});
}

}  // namespace

const std::vector<operation>& all_operations() {
  static const std::vector<operation> list = [] {
    std::vector<operation> all{{"copy", rows_of({dtype::int16, dtype::int16}),
                                [](const queue& q, const views& x) { copy(q, x[0].flip(1), x[1]); }}};
    add_sorts(all);
    return all;
  }();
  return list;
}

}  // namespace lanesort::test
