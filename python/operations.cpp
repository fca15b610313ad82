// The library's call for each of Python's. The names are those of the Python function's parameters and
// results.

#include "request.hpp"

namespace lanesort::python {
namespace {

using std::int64_t;
using on = const queue&;
using given = const arguments&;

nan_order nans_of(given a, std::size_t index = 0) {
  return a.choice<nan_order>("nans", {"largest", "last", "total"}, index);
}

sort_options segmented_options_of(given a) {
  return {.descending = a.flag("descending"),
          .nans = nans_of(a),
          .bits = a.has_option("bits") ? bit_range(a.number<int>("bits"), a.number<int>("bits", 1))
                                       : bit_range()};
}

sort_options sort_options_of(given a) {
  sort_options options = segmented_options_of(a);
  options.axis = a.lane();
  options.algorithm = a.choice<sort_algorithm>("algorithm", {"automatic", "bitonic", "radix"});
  options.lengths = a.view_if("lengths");
  return options;
}

// The output of a sort, into which the elements beyond each lane's length have been copied.
any_view sorted(on q, given a, std::string_view source, std::string_view out) {
  if (a.has_view("lengths")) copy(q, a[source], a[out].reshape(a[source].shape()));
  return a[out];
}

// The output of a segmented sort, into which the elements outside every segment have been copied.
any_view segmented(on q, given a, std::string_view source, std::string_view out) {
  copy(q, a[source], a[out]);
  return a[out];
}

top_k_options top_k_options_of(given a) {
  return {a.lane(),   a.flag("largest"),    a.flag("sorted"),
          nans_of(a), a.view_if("lengths"), a.view_if("valid")};
}

merge_options merge_options_of(given a) {
  return {a.number<int64_t>("axis"), a.flag("descending"), nans_of(a)};
}

sample_options sample_options_of(given a) {
  return {a.lane(),
          a.floats("temperature"),
          a.integers("top_k"),
          a.floats("top_p"),
          a.floats("min_p"),
          a.choice<filter_order>("order", {"standard", "min_p_first", "joint", "temperature_last"}),
          a.has_option("raw_logprobs") && a.flag("raw_logprobs")};
}

void run_sample(on q, given a) {
  if (a.has_view("logprobs_out")) {
    sample(q, a["logits"], a.floats("uniforms"), a["tokens_out"], a["logprobs_out"], sample_options_of(a));
  } else {
    sample(q, a["logits"], a.floats("uniforms"), a["tokens_out"], sample_options_of(a));
  }
}

void run_uniform(on q, given a) {
  if (a.has_view("steps")) {
    uniform(q, a["seeds"], a["steps"], a["out"]);
  } else {
    uniform(q, a["seeds"], a.number<std::uint64_t>("steps"), a["out"]);
  }
}

void run_group_norm(on q, given a) {
  const group_norm_options options{a.number<int64_t>("groups"), a.number<double>("epsilon"),
                                   a.number<int>("channel_axis"), a.flag("silu")};
  if (a.has_view("scale")) {
    group_norm(q, a["x"], a["scale"], a["bias"], a["out"], options);
  } else {
    group_norm(q, a["x"], a["out"], options);
  }
}

// Python's result has the quantiles on an axis before the keys' own. The library's has them on the lowest
// axis of the lane, which Python counts from the front and names first.
void run_quantile(on q, given a) {
  const any_view out = a["out"];
  dims shape;
  dims strides;
  for (int axis = 0; axis + 1 < out.rank(); ++axis) {
    const int from = axis == a.number<int>("axis") ? 0 : axis + 1;
    shape.push_back(out.shape()[from]);
    strides.push_back(out.strides()[from]);
  }
  const auto method =
      a.choice<quantile_method>("method", {"linear", "lower", "higher", "nearest", "midpoint"});
  quantile(q, a["x"], a.numbers<double>("q"),
           out.empty() ? out.reshape(shape) : out.as_strided(shape, strides),
           {a.lane(), method, a.flag("skip_nans")});
}

// One length for all lanes is a slice.
void run_searchsorted(on q, given a) {
  const any_view keys = a["sorted"];
  searchsorted(
      q, a.has_option("lengths") ? keys.slice(-1, 0, a.number<int64_t>("lengths")) : keys, a["queries"],
      a["indices_out"],
      {a.choice<bool>("side", {"left", "right"}), a.flag("descending"), nans_of(a), a.view_if("lengths")});
}

void run_order_by(on q, given a) {
  std::vector<column> columns;
  for (std::size_t c = 0; a.has_view("columns" + std::to_string(c)); ++c) {
    columns.push_back({a["columns" + std::to_string(c)], a.flag("descending", c), nans_of(a, c),
                       a.view_if("valid" + std::to_string(c)), a.flag("nulls_first", c)});
  }
  order_by(q, columns, a["indices_out"], {a.view_if("lengths")});
}

// `number` is an int64 of 0 or -1, so its first bytes are that number in any type.
void fill(on q, const std::optional<any_view>& number, const std::optional<any_view>& out) {
  if (!number || !out) return;
  const int64_t offset = number->offset() * 8 / size_of(out->dtype());
  copy(q, any_view(number->memory(), out->dtype(), {}, {}, offset, true).broadcast_to(out->shape()), *out);
}

void run_unique(on q, given a) {
  const unique_outputs outputs{a.view_if("counts_out"), a.view_if("first_out"), a.view_if("inverse_out")};
  fill(q, a.view_if("zero"), a["keys_out"]);
  fill(q, a.view_if("zero"), outputs.first_out);
  fill(q, a.view_if("zero"), outputs.counts_out);
  fill(q, a.view_if("minus_one"), outputs.inverse_out);
  unique(q, a["x"], a["keys_out"], a["count_out"], outputs, {a.flag("consecutive"), a.view_if("lengths")});
}

void run_compact(on q, given a) {
  if (a.has_view("zero")) copy(q, a["zero"], a["values_out"]);
  compact(q, a["x"], a["keep"], a["values_out"], a["count_out"]);
}

struct named_operation {
  std::string_view name;
  operation run;
};

constexpr named_operation operations[] = {
    {"sort", [](on q, given a) { sort(q, a["x"], sorted(q, a, "x", "keys_out"), sort_options_of(a)); }},
    {"argsort",
     [](on q, given a) { argsort(q, a["x"], sorted(q, a, "places", "indices_out"), sort_options_of(a)); }},
    {"sort_with_indices",
     [](on q, given a) {
       sort_with_indices(q, a["x"], sorted(q, a, "x", "keys_out"), sorted(q, a, "places", "indices_out"),
                         sort_options_of(a));
     }},
    {"sort_by_key",
     [](on q, given a) {
       sort_by_key(q, a["keys"], a["values"], sorted(q, a, "keys", "keys_out"),
                   sorted(q, a, "values", "values_out"), sort_options_of(a));
     }},
    {"segmented_sort",
     [](on q, given a) {
       segmented_sort(q, a["keys"], a["offsets"], segmented(q, a, "keys", "keys_out"),
                      segmented_options_of(a));
     }},
    {"segmented_sort_by_key",
     [](on q, given a) {
       segmented_sort_by_key(q, a["keys"], a["values"], a["offsets"], segmented(q, a, "keys", "keys_out"),
                             segmented(q, a, "values", "values_out"), segmented_options_of(a));
     }},

    {"top_k", [](on q, given a) { top_k(q, a["x"], a["keys_out"], a["indices_out"], top_k_options_of(a)); }},
    {"arg_top_k", [](on q, given a) { arg_top_k(q, a["x"], a["indices_out"], top_k_options_of(a)); }},
    {"top_k_by_key",
     [](on q, given a) {
       top_k_by_key(q, a["keys"], a["values"], a["keys_out"], a["values_out"], top_k_options_of(a));
     }},

    {"add", [](on q, given a) { add(q, a["a"], a["b"], a["out"], {a.flag("tile")}); }},
    {"subtract", [](on q, given a) { subtract(q, a["a"], a["b"], a["out"], {a.flag("tile")}); }},
    {"multiply", [](on q, given a) { multiply(q, a["a"], a["b"], a["out"], {a.flag("tile")}); }},
    {"divide", [](on q, given a) { divide(q, a["a"], a["b"], a["out"], {a.flag("tile")}); }},
    {"sigmoid", [](on q, given a) { sigmoid(q, a["x"], a["out"]); }},
    {"sum", [](on q, given a) { sum(q, a["x"], a["out"], {a.lane()}); }},
    {"group_norm", run_group_norm},

    {"sample", run_sample},
    {"sample_probabilities",
     [](on q, given a) { sample_probabilities(q, a["logits"], a["out"], sample_options_of(a)); }},
    {"uniform", run_uniform},

    {"kth_value",
     [](on q, given a) {
       kth_value(q, a["x"], a.integers("k"), a["keys_out"], a["indices_out"],
                 {a.lane(), a.flag("descending"), nans_of(a)});
     }},
    {"quantile", run_quantile},
    {"median",
     [](on q, given a) {
       median(q, a["x"], a["out"], {.axis = a.lane(), .skip_nans = a.flag("skip_nans")});
     }},

    {"gather",
     [](on q, given a) {
       gather(q, a["x"], a["indices"], a["values_out"], {a.number<int64_t>("axis"), a.flag("fill_zeros")});
     }},
    {"cumsum",
     [](on q, given a) {
       cumsum(q, a["x"], a["out"], {a.number<int64_t>("axis"), a.flag("exclusive")});
     }},
    {"searchsorted", run_searchsorted},
    {"merge", [](on q, given a) { merge(q, a["a"], a["b"], a["keys_out"], merge_options_of(a)); }},
    {"merge_by_key",
     [](on q, given a) {
       merge_by_key(q, a["a"], a["a_values"], a["b"], a["b_values"], a["keys_out"], a["values_out"],
                    merge_options_of(a));
     }},

    {"segmented_reduce",
     [](on q, given a) {
       segmented_reduce(q, a["x"], a["offsets"], a["out"],
                        {a.choice<reduce_op>("op", {"sum", "mean", "min", "max"})});
     }},
    {"segmented_top_k",
     [](on q, given a) {
       segmented_top_k(q, a["keys"], a["offsets"], a["keys_out"], a["indices_out"], top_k_options_of(a));
     }},
    {"compact", run_compact},
    {"order_by", run_order_by},
    {"unique", run_unique},
};

}  // namespace

operation operation_named(std::string_view name) {
  for (const named_operation& each : operations) {
    if (each.name == name) return each.run;
  }
  throw error(errc::invalid_argument, "there is no call " + std::string(name));
}

}  // namespace lanesort::python
