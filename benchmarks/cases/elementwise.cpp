// add, divide, sigmoid and copy.
// Settings, of the second input or the only one: transposed (1 swaps its two axes in memory), and for add and
// divide its rows and columns (1 broadcasts; another divisor of the output's extent tiles).
// With --strides, add and divide take the shape and the strides as given, and have no settings.

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

i64 columns_of(const trial& t) { return t.task.shape[t.task.shape.size() - 1]; }

// Any shape is taken as a matrix of its last axis.
dims matrix_of(const trial& t) {
  return {dense_strides(t.task.shape)[0] * t.task.shape[0] / columns_of(t), columns_of(t)};
}

bool is_transposed(const trial& t) { return t.setting("transposed", 0) != 0; }

any_view matrix_input(trial& t, const dims& shape) {
  if (!is_transposed(t)) return t.input(shape, t.task.type, t.task.distribution);
  return t.input({shape[1], shape[0]}, t.task.type, t.task.distribution).transpose(0, 1);
}

void check(trial& t, char operation, const any_view& a, const any_view& b, const any_view& out) {
  if (operation == '/' && !is_float(t.task.type)) {
    t.result.note = "only quotients of floats are checked";
    return;
  }
  const job_numbers numbers{type_code(t.task.type), operation,      columns_of(t), b.shape()[0],
                            b.shape()[1],           b.strides()[0], b.strides()[1]};
  t.check([&] { return t.on.sum("check_elementwise", out.size(), numbers, {a, b, out}) == 0; });
}

// PyTorch would lay its result out like its inputs, so it is given the dense output that lanesort has.
void run_strided_binary(trial& t, char operation) {
  const strided_input a = t.laid_out_input(), b = t.laid_out_input();
  const any_view out = t.output(t.task.shape, t.task.type);
  t.time([&](const queue& q) {
    operation == '+' ? add(q, a.given, b.given, out) : divide(q, a.given, b.given, out);
  });
  check(t, operation, a.dense, b.dense.reshape(matrix_of(t)), out);
  t.time_torch(std::string(operation == '+' ? "torch.add" : "torch.div") + "(x0, x1, out=out)",
               "out = x0.new_empty(x0.shape)");
}

void run_binary(trial& t, char operation) {
  if (!t.task.layouts.empty()) return run_strided_binary(t, operation);
  const dims shape = matrix_of(t);
  const any_view a = t.input(shape, t.task.type, t.task.distribution);
  const any_view b = matrix_input(t, {t.setting("rows", shape[0]), t.setting("columns", shape[1])});
  const any_view out = t.output(shape, t.task.type);
  const auto repeats = [&](int axis) { return b.shape()[axis] != 1 && b.shape()[axis] != shape[axis]; };
  const binary_options options{.tile = repeats(0) || repeats(1)};
  t.time(
      [&](const queue& q) { operation == '+' ? add(q, a, b, out, options) : divide(q, a, b, out, options); });
  check(t, operation, a, b, out);
  if (!options.tile) t.time_torch(std::string("x0 ") + operation + (is_transposed(t) ? " x1.t()" : " x1"));
}

void run_sigmoid(trial& t) {
  const any_view x = matrix_input(t, matrix_of(t));
  const any_view out = t.output(x.shape(), t.task.type);
  t.time([&](const queue& q) { sigmoid(q, x, out); });
  check(t, 's', x, x, out);
  if (!is_transposed(t)) t.time_torch("torch.sigmoid(x0)");
}

void run_copy(trial& t) {
  const any_view x = matrix_input(t, matrix_of(t));
  const any_view out = t.output(x.shape(), t.task.type);
  t.time([&](const queue& q) { copy(q, x, out); });
  check(t, '=', x, x, out);
  t.time_torch(is_transposed(t) ? "x0.t().contiguous()" : "x0.clone()");
}

void add_cases(catalogue& all, dtype type) {
  const double array_microseconds = 8192.0 * 8192 * size_of(type) / 3e6;
  const auto add = [&](const std::string& label, const char* operation,
                       const std::map<std::string, i64>& settings, const std::vector<target>& targets,
                       double arrays_moved) {
    all.cases.push_back({"elementwise/" + label + "/" + short_name(type),
                         {operation, {8192, 8192}, type, settings},
                         {targets, arrays_moved * array_microseconds}});
  };
  add("divide", "divide", {}, {{"floor", 0.95}, {"torch", 0.98}}, 3 / 0.95);
  add("divide-by-row", "divide", {{"rows", 1}}, {{"floor", 0.9}}, 2 / 0.9);
  add("divide-by-column", "divide", {{"columns", 1}}, {{"floor", 0.9}}, 2 / 0.9);
  add("divide-tiled", "divide", {{"rows", 4096}, {"columns", 64}}, {{"floor", 0.85}}, 2 / 0.85);
  add("add-transposed", "add", {{"transposed", 1}}, {{"floor", 0.75}}, 3 / 0.75);
  add("sigmoid", "sigmoid", {}, {{"torch", 0.98}}, 2);
}

const family elementwise([](catalogue& all) {
  all.operations.insert({{"add", [](trial& t) { run_binary(t, '+'); }},
                         {"divide", [](trial& t) { run_binary(t, '/'); }},
                         {"sigmoid", run_sigmoid},
                         {"copy", run_copy}});
  add_cases(all, dtype::float32);
  add_cases(all, dtype::float16);
});

}  // namespace
}  // namespace lanesort::bench
