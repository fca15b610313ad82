// An operation of your own on CUDA: a leaky ReLU of a transposed matrix plus a bias, from half to float.

#include <lanesort/transform.cuh>

#include <iostream>
#include <vector>

namespace ls = lanesort;

struct biased_leaky_relu {
  float slope;

  __device__ float operator()(float x, float bias) const {
    return x + bias > 0 ? x + bias : (x + bias) * slope;
  }
};

int main() {
  const std::vector<ls::device> devices = ls::devices();
  if (devices.empty() || devices.front().backend() != ls::backend::cuda) {
    std::cout << "no CUDA device\n";
    return 77;
  }
  const ls::queue q(devices.front());
  const auto x = ls::upload(q, std::vector{ls::half(1), ls::half(-5), ls::half(3), ls::half(-8)}, {2, 2});
  const auto bias = ls::upload(q, std::vector<float>{1, 2});
  const ls::array<float> y(q, {2, 2});

  ls::transform(q, biased_leaky_relu{0.25F}, x.transpose(0, 1), bias, y);

  const std::vector<float> result = ls::download(q, y);
  for (const float value : result) std::cout << value << '\n';
  return result == std::vector<float>{2, 5, -1, -1.5} ? 0 : 1;
}
