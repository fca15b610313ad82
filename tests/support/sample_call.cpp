#include "tests/support/operations.hpp"

namespace lanesort::test {

sample_call::sample_call(const queue& q, const operation& chosen, i64 length)
    : queue_(q), operation_(&chosen), operands_(chosen.operands(length)) {
  for (const operand& each : operands_) {
    views_.push_back(arrays_.emplace_back(make_array(q, each.type, each.shape)).elements);
  }
}

void sample_call::fill(u64 seed) const {
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const operand& each = operands_[i];
    const u64 own_seed = scramble(seed) + i;
    const host_array data = each.contents ? each.contents(own_seed)
                                          : make_data(each.type, each.shape, distribution::uniform, own_seed);
    upload(queue_, data.data(), views_[i]);
  }
}

std::vector<host_array> sample_call::read() const {
  std::vector<host_array> held;
  held.reserve(views_.size());
  for (const any_view& each : views_) held.push_back(to_host(queue_, each));
  return held;
}

std::vector<host_array> sample_call::result(u64 seed) const {
  fill(seed);
  (*this)(queue_);
  return read();
}

void sample_call::check_holds(const std::vector<host_array>& wanted) const {
  const std::vector<host_array> held = read();
  for (std::size_t i = 0; i < held.size(); ++i) check_same("an operand", held[i], wanted.at(i));
}

recording plan_of(const detail::device_profile& profile, const operation& chosen, i64 length) {
  return record(profile, [&](const queue& q) { sample_call(q, chosen, length)(q); });
}

std::vector<i64> lengths_of_paths(const detail::device_profile& profile, const operation& chosen) {
  const bool miniature =
      profile.row == detail::tuning_row::miniature || profile.row == detail::tuning_row::serial_miniature;
  const i64 limit = miniature ? 6000 : 100000;
  std::vector<i64> changes = lengths_where_kernels_change(
      profile, limit, [&](const queue& q, i64 length) { sample_call(q, chosen, length)(q); });
  changes.insert(changes.begin(), 1);
  std::set<detail::kernel_variant> seen;
  std::vector<i64> lengths;
  for (const i64 length : changes) {
    if (plan_of(profile, chosen, length).adds_to(seen)) lengths.push_back(length);
  }
  return lengths;
}

void on_each_path(const std::function<void(const target&, const sample_call&)>& body,
                  std::optional<backend> only) {
  on_each_row({detail::tuning_row::miniature}, [&](const target& on) {
    const bool miniature = on.profile.row == detail::tuning_row::miniature;
    if ((!miniature && !on.q.device().is_gpu()) || (only && *only != on.q.device().backend())) return;
    for (const operation& each : all_operations()) {
      for (const i64 length : lengths_of_paths(on.profile, each)) {
        INFO(each.name, " at length ", length);
        body(on, sample_call(on.q, each, length));
      }
    }
  });
  on_serial_rows([&](const target& on) {
    if (only && *only != on.q.device().backend()) return;
    detail::device_profile plain = on.profile;
    plain.has_serial_kernels = false;
    for (const operation& each : all_operations()) {
      for (const i64 length : lengths_of_paths(on.profile, each)) {
        if (plan_of(on.profile, each, length).variants() == plan_of(plain, each, length).variants()) continue;
        INFO(each.name, " at length ", length, " with the serial kernels");
        body(on, sample_call(on.q, each, length));
      }
    }
  });
}

}  // namespace lanesort::test
