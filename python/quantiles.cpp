// The order statistics and their options.

#include <lanesort/detail/output_shapes.hpp>

#include <algorithm>

#include "define.hpp"

namespace lanesort::python {
namespace {

struct kth_value_request {
  per_lane<std::int64_t> k;
  kth_value_options options;
};

struct quantile_request {
  std::vector<double> quantiles;
  quantile_options options;
};

integers listed(const axes& axis) { return {axis.list().begin(), axis.list().end()}; }

// Python has checked the axes, and counts them from the front. None stand for those of a lone element.
axes lane_of(const integers& axis) { return axis.empty() ? axes(all_axes) : axes(axis); }

// A dense result that holds quantile after quantile, seen with the quantiles along the lane's first axis.
any_view along_lane(operand out, operand keys, const quantile_request& asked) {
  const axes& lane = asked.options.axis;
  const dims shape = detail::entries_shape(keys.shape(), lane, std::ssize(asked.quantiles));
  if (lane.all() || out.empty()) return out.reshape(shape);
  dims strides = dense_strides(detail::entries_shape(keys.shape(), lane, 1));
  strides[static_cast<int>(std::ranges::min(lane.list()))] = out.size() / std::ssize(asked.quantiles);
  return out.as_strided(shape, strides);
}

}  // namespace

void define_quantiles(nb::module_& module) {
  nb::class_<kth_value_request>(module, "KthValueOptions")
      .def(
          "__init__",
          [](kth_value_request* self, const per_lane_argument<std::int64_t>& k, const integers& axis,
             bool descending, std::string_view nans) {
            new (self) kth_value_request{per_lane_of(k), {lane_of(axis), descending, nans_of(nans)}};
          },
          nb::keep_alive<1, 2>())
      .def_prop_ro("axes", [](const kth_value_request& self) { return listed(self.options.axis); });
  // The outputs may lack the axes.
  define<operand, operand, operand, const kth_value_request&>(
      module, "kth_value",
      [](const queue& q, operand keys, operand out, operand indices, const kth_value_request& asked) {
        const dims shape = detail::entries_shape(keys.shape(), asked.options.axis, 1);
        kth_value(q, keys, asked.k, out.reshape(shape), indices.reshape(shape), asked.options);
      });

  nb::class_<quantile_request>(module, "QuantileOptions")
      .def("__init__",
           [](quantile_request* self, const std::vector<double>& quantiles, const integers& axis,
              std::string_view method, bool skip_nans) {
             const auto known = chosen<quantile_method>("method", method,
                                                        {"linear", "lower", "higher", "nearest", "midpoint"});
             new (self) quantile_request{quantiles, {lane_of(axis), known, skip_nans}};
           })
      .def_ro("quantiles", &quantile_request::quantiles)
      .def_prop_ro("axes", [](const quantile_request& self) { return listed(self.options.axis); })
      .def_prop_ro("method",
                   [](const quantile_request& self) { return static_cast<int>(self.options.method); })
      .def_prop_ro("skip_nans", [](const quantile_request& self) { return self.options.skip_nans; });
  define<operand, operand, const quantile_request&>(
      module, "quantile", [](const queue& q, operand keys, operand out, const quantile_request& asked) {
        quantile(q, keys, asked.quantiles, along_lane(out, keys, asked), asked.options);
      });
  define<operand, operand, const quantile_request&>(
      module, "median", [](const queue& q, operand keys, operand out, const quantile_request& asked) {
        median(q, keys, along_lane(out, keys, asked), asked.options);
      });
}

}  // namespace lanesort::python
