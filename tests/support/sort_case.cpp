#include "tests/support/sort_case.hpp"

#include "common/failure.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/reference.hpp"

namespace lanesort::test {

std::ostream& operator<<(std::ostream& out, const sort_case& c) {
  constexpr std::array calls{"sort", "argsort", "sort_with_indices", "sort_by_key"};
  constexpr std::array nans{"largest", "last", "total"};
  constexpr std::array algorithms{"automatic", "bitonic", "radix"};
  const sort_options& options = c.options;
  out << calls.at(static_cast<std::size_t>(c.call)) << " of " << c.data << ' ' << name_of(c.key);
  if (c.writes_payload()) out << " with " << name_of(c.payload);
  out << ", shape " << to_string(c.shape) << ", axes "
      << (options.axis.all() ? "all" : to_string(options.axis.list())) << ", NaNs "
      << nans.at(static_cast<std::size_t>(options.nans)) << ", "
      << algorithms.at(static_cast<std::size_t>(options.algorithm));
  if (!options.bits.whole()) out << ", bits " << options.bits.begin() << " to " << options.bits.end();
  return out << (options.descending ? ", descending" : "") << (c.strided ? ", strided" : "")
             << (c.in_place ? ", in place" : "") << ", seed " << c.seed;
}

void call_sort(const queue& q, const sort_case& c, const any_view& keys, const any_view& values,
               const any_view& keys_out, const any_view& payload_out) {
  switch (c.call) {
    case sort_call::sort: return sort(q, keys, keys_out, c.options);
    case sort_call::argsort: return argsort(q, keys, payload_out, c.options);
    case sort_call::sort_with_indices: return sort_with_indices(q, keys, keys_out, payload_out, c.options);
    case sort_call::sort_by_key: return sort_by_key(q, keys, values, keys_out, payload_out, c.options);
  }
}

void plan_sort_case(const queue& q, const sort_case& c) {
  const std::array arrays{make_array(q, c.key, c.shape), make_array(q, c.payload, c.shape),
                          make_array(q, c.key, c.shape), make_array(q, c.payload, c.shape)};
  const std::size_t outputs = c.in_place ? 0 : 2;
  call_sort(q, c, arrays[0].elements, arrays[1].elements, arrays[outputs].elements,
            arrays[outputs + 1].elements);
}

std::vector<i64> lengths_around_changes(const detail::device_profile& profile, sort_case c, i64 limit) {
  const auto at_length = [&](const queue& q, i64 length) {
    c.shape[c.shape.size() - 1] = length;
    plan_sort_case(q, c);
  };
  std::vector<i64> lengths{1};
  for (const i64 change : lengths_where_kernels_change(profile, limit, at_length)) {
    if (lengths.back() != change - 1) lengths.push_back(change - 1);
    lengths.push_back(change);
  }
  if (lengths.back() != limit) lengths.push_back(limit);
  return lengths;
}

void check_sort(const target& on, const sort_case& c) {
  check_sort(on, c, make_data(c.key, c.shape, c.data, c.seed));
}

void check_sort(const target& on, sort_case c, const host_array& keys) {
  c.key = keys.type();
  c.shape = keys.shape();
  INFO(detail::describe(c));
  random_source random(c.seed);
  const auto place = [&](const dims& shape) {
    return c.strided ? random_placement(shape, random) : dense_placement(shape);
  };

  // An operand that the call does not take is left out.
  const bool by_key = c.call == sort_call::sort_by_key;
  const host_array values = make_data(c.payload, by_key ? c.shape : dims{0}, distribution::special, ~c.seed);
  const guarded_view keys_in(on.q, keys, place(c.shape));
  std::optional<guarded_view> values_in;
  std::optional<guarded_view> keys_apart;
  std::optional<guarded_view> payload_apart;
  if (by_key) values_in.emplace(on.q, values, place(c.shape));
  if (c.writes_keys() && !c.in_place) keys_apart.emplace(on.q, c.key, c.shape, place(c.shape));
  if (c.writes_payload() && !(by_key && c.in_place)) {
    payload_apart.emplace(on.q, c.payload, c.shape, place(c.shape));
  }
  const guarded_view& values_or_none = values_in ? *values_in : keys_in;
  const guarded_view& keys_out = keys_apart ? *keys_apart : keys_in;
  const guarded_view& payload_out = payload_apart ? *payload_apart : values_or_none;
  call_sort(on.q, c, keys_in.view(), values_or_none.view(), keys_out.view(), payload_out.view());

  // Ties within a bit range are stable for keys alone too, and the tie rule concerns floats only.
  const host_array order =
      reference_order(keys, c.options, c.writes_payload() ? tie_rule::by_position : tie_rule::by_bits);
  if (c.writes_keys()) check_same("keys_out", keys_out.read(), take_along(keys, order, c.options.axis));
  if (c.writes_payload()) {
    check_same(by_key ? "values_out" : "indices_out", payload_out.read(),
               by_key ? take_along(values, order, c.options.axis) : order.converted(c.payload));
  }
  if (keys_apart || !c.writes_keys()) keys_in.check_untouched("keys");
  if (values_in && payload_apart) values_in->check_untouched("values");
}

}  // namespace lanesort::test
