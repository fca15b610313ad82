// A token for each row of logits, or the probabilities of all. Settings: k (0); p (1000), min_p (0) and
// temperature (1000), in thousandths; views (0), which passes the options as views instead of numbers; and
// mixed (0), which gives the rows the requests of the named cases and a greedy one, in turns.

#include <algorithm>
#include <iostream>

#include "benchmarks/trial.hpp"
#include "tests/support/sampling_reference.hpp"

namespace lanesort::bench {
namespace {

using test::request;

constexpr std::array<request, 5> mixed_requests{
    {{.top_p = 0.95F}, {.top_k = 50, .top_p = 0.9F}, {.min_p = 0.05F}, {}, {.temperature = 0}}};

// A lane takes the request of its number, modulo their count.
using requests = std::vector<request>;

requests requests_of(const trial& t) {
  if (t.task.shape.size() != 2 || t.lane_stride() != 1)
    throw std::invalid_argument("sampling is timed on rows");
  if (t.setting("mixed", 0) != 0) return {mixed_requests.begin(), mixed_requests.end()};
  const auto share = [&](const char* name, i64 otherwise) {
    return static_cast<float>(t.setting(name, otherwise)) / 1000;
  };
  return {{share("temperature", 1000), t.setting("k", 0), share("p", 1000), share("min_p", 0)}};
}

sample_options options_of(trial& t, const requests& asked) {
  const auto option = [&]<class T>(T request::*member) -> per_lane<T> {
    if (asked.size() == 1 && t.setting("views", 0) == 0) return asked[0].*member;
    std::vector<T> entries(static_cast<std::size_t>(t.task.shape[0]));
    for (std::size_t lane = 0; lane < entries.size(); ++lane)
      entries[lane] = asked[lane % asked.size()].*member;
    const any_view column = t.spare({t.task.shape[0], 1}, dtype_of<T>);
    upload(t.q, entries.data(), column);
    return column;
  };
  return {-1, option(&request::temperature), option(&request::top_k), option(&request::top_p),
          option(&request::min_p)};
}

template <class T>
std::vector<double> downloaded(const queue& q, const any_view& row) {
  const std::vector<T> elements = download(q, view<const T>(row));
  return {elements.begin(), elements.end()};
}

std::vector<double> row_of(const queue& q, const any_view& rows, i64 lane) {
  const any_view row = rows.slice(0, lane, lane + 1);
  if (row.dtype() == dtype::int64) return downloaded<i64>(q, row);
  if (row.dtype() == dtype::float32) return downloaded<float>(q, row);
  return row.dtype() == dtype::float16 ? downloaded<half>(q, row) : downloaded<bfloat16>(q, row);
}

// The reference sorts on the host, so it sees about eight of the lanes.
void check_lanes(trial& t, const std::function<std::string(i64 lane)>& fault_of) {
  t.check([&] {
    for (i64 lane = t.task.shape[0] - 1; lane >= 0; lane -= std::max<i64>(1, t.task.shape[0] / 8)) {
      const std::string fault = fault_of(lane);
      if (fault.empty()) continue;
      std::cerr << "lane " << lane << ": " << fault << '\n';
      return false;
    }
    return true;
  });
}

// Leaves the weights in `w`, and their tokens in `i` if it ranks them.
std::string torch_weights(const request& asked, i64 length) {
  const bool has_k = asked.top_k > 0 && asked.top_k < length;
  std::string code =
      asked.temperature == 1 ? "x = x0\n" : "x = x0 / " + std::to_string(asked.temperature) + "\n";
  if (has_k) code += "x, i = x.topk(" + std::to_string(asked.top_k) + ")\n";
  if (!has_k) code += asked.top_p < 1 ? "x, i = x.sort(descending=True)\n" : "i = None\n";
  code += "w = x.softmax(-1, dtype=torch.float32)\n";
  if (asked.top_p < 1) code += "w.masked_fill_(w.cumsum(-1) - w >= " + std::to_string(asked.top_p) + ", 0)\n";
  if (asked.min_p > 0)
    code += "w.masked_fill_(w < " + std::to_string(asked.min_p) + " * w.amax(-1, keepdim=True), 0)\n";
  return code;
}

// With options for each row, PyTorch has to sort them all. What they are does not change its time.
std::string torch_draw(const requests& asked, i64 length) {
  if (asked.size() == 1 && asked[0].temperature <= 0) return "x0.argmax(-1)";
  return torch_weights(asked.size() == 1 ? asked[0] : request{0.9F, 0, 0.95F, 0.05F}, length) +
         "t = w.div_(torch.empty_like(w).exponential_()).argmax(-1, keepdim=True)\n"
         "t = t if i is None else i.gather(-1, t)";
}

void run_sample(trial& t) {
  const requests asked = requests_of(t);
  const strided_input logits = t.laid_out_input();
  const any_view uniforms = t.input({t.task.shape[0], 1}, dtype::float32, "uniform");
  const any_view tokens = t.output(uniforms.shape(), dtype::int64);
  const auto time = [&](const requests& timed) {
    const sample_options options = options_of(t, timed);
    t.time([&](const queue& q) { sample(q, logits.given, uniforms, tokens, options); });
    return t.result.microseconds;
  };
  if (asked.size() > 1) {
    double& budget = t.result.peers["budget"];
    for (const request& each : asked) budget = std::max(budget, 1.15 * time({each}));
  }
  time(asked);
  check_lanes(t, [&](i64 lane) {
    request own = asked[static_cast<std::size_t>(lane) % asked.size()];
    own.u = static_cast<float>(row_of(t.q, uniforms, lane)[0]);
    return test::sampling_reference(row_of(t.q, logits.dense, lane), own, filter_order::standard)
        .check_draw(static_cast<i64>(row_of(t.q, tokens, lane)[0]));
  });
  t.time_torch(torch_draw(asked, t.lane_length()));
}

void run_sample_probabilities(trial& t) {
  const requests asked = requests_of(t);
  const strided_input logits = t.laid_out_input();
  const any_view out = t.output(t.task.shape, dtype::float32);
  const sample_options options = options_of(t, asked);
  t.time([&](const queue& q) { sample_probabilities(q, logits.given, out, options); });
  check_lanes(t, [&](i64 lane) {
    return test::sampling_reference(row_of(t.q, logits.dense, lane),
                                    asked[static_cast<std::size_t>(lane) % asked.size()],
                                    filter_order::standard)
        .check_probabilities(row_of(t.q, out, lane));
  });
  if (asked.size() > 1 || asked[0].temperature <= 0) return;
  const bool filters = asked[0].top_k > 0 || asked[0].top_p < 1 || asked[0].min_p > 0;
  t.time_torch(torch_weights(asked[0], t.lane_length()) +
               (filters ? "w /= w.sum(-1, keepdim=True)\n"
                          "w = w if i is None else w.new_zeros(x0.shape).scatter_(-1, i, w)"
                        : ""));
}

struct sampling_row {
  const char* name;
  const char* operation;
  std::map<std::string, i64> settings;
  std::array<double, 3> ratios;  // over PyTorch in f32, at each batch size
};

const family sampling([](catalogue& all) {
  all.operations.insert({{"sample", run_sample}, {"sample_probabilities", run_sample_probabilities}});
  const std::array<sampling_row, 6> rows{{{"k50-p90", "sample", {{"k", 50}, {"p", 900}}, {6, 9, 9}},
                                          {"p95", "sample", {{"p", 950}}, {11, 35, 38}},
                                          {"min-p5", "sample", {{"min_p", 50}}, {11, 12, 10}},
                                          {"all", "sample", {}, {6, 7, 8.2}},
                                          {"mixed", "sample", {{"mixed", 1}}, {}},
                                          {"softmax", "sample_probabilities", {}, {4, 1.7, 1.4}}}};
  constexpr std::array<i64, 3> batches{1, 64, 256};
  for (const auto& [type, logits] : {std::pair{dtype::float32, "flat"},
                                     {dtype::float32, "peaked"},
                                     {dtype::bfloat16, "flat"},
                                     {dtype::bfloat16, "peaked"}}) {
    for (const sampling_row& row : rows) {
      for (std::size_t b = 0; b < batches.size(); ++b) {
        const dims shape{batches[b], 151936};
        std::vector<target> targets;
        if (type == dtype::float32)
          targets = {row.ratios[b] != 0 ? target{"torch", row.ratios[b]} : target{"budget", 1}};
        all.cases.push_back(
            {"sample/" + short_name(type) + "/" + short_name(shape) + "/" + row.name + "/" + logits,
             {row.operation, shape, type, row.settings, -1,
              logits == std::string("flat") ? "random" : logits},
             {.cuda = targets, .hard = targets}});
      }
    }
  }
});

}  // namespace
}  // namespace lanesort::bench
