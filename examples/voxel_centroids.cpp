// Downsamples a point cloud: the points of each voxel become their centroid. Nothing is read back between the
// steps, and on CUDA they are one captured graph.

#include <lanesort/lanesort.hpp>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <random>
#include <vector>

#include "replay.hpp"

namespace ls = lanesort;

namespace {

// As CUDA's float3. An array of these is a view of shape [n, 3].
struct point {
  float x, y, z;
};

constexpr int points = 40'000;
constexpr int side = 32;  // voxels along each axis
constexpr float corner = 96, voxel_size = 0.25F;

std::vector<float> inner_walls() {
  std::vector<float> walls;
  for (int i = 1; i < side; ++i) walls.push_back(corner + voxel_size * static_cast<float>(i));
  return walls;
}

struct downsampler {
  explicit downsampler(const ls::queue& q)
      : cloud(q, {points, 3}),
        grouped(q, {points, 3}),
        centroids(q, {points, 3}),
        walls(ls::upload(q, inner_walls())),
        steps(ls::upload(q, std::vector{side * side, side, 1})),
        end(ls::upload(q, std::vector{points})),
        cells(q, {points, 3}),
        order(q, {points, 1}),
        offsets(q, {points + 1}),
        count(q, {1}),
        voxels(q, {points, 1}) {}

  void operator()(const ls::queue& q) const {
    // Number each point's voxel, and group the points by it.
    ls::searchsorted(q, walls, cloud, cells, {.right = true});
    ls::multiply(q, cells, steps, cells);
    ls::sum(q, cells, voxels);
    ls::sort_with_indices(q, voxels, voxels, order, {.axis = 0});
    ls::gather(q, cloud, order, grouped, {.axis = 0});

    // `unique` writes where each group starts and leaves the other offsets alone, so their segments are
    // empty.
    const ls::view<std::int64_t> numbers = voxels.reshape({points});
    ls::copy(q, end.broadcast_to(offsets.shape()), offsets);
    ls::unique(q, numbers, numbers, count, {.first_out = offsets}, {.consecutive = true});
    ls::segmented_reduce(q, grouped, offsets, centroids, {ls::reduce_op::mean});
  }

  ls::array<float> cloud, grouped, centroids, walls;
  ls::array<std::int32_t> steps, end, cells, order, offsets, count;
  ls::array<std::int64_t> voxels;
};

int cell_of(float coordinate) {
  return static_cast<int>(std::fmin(std::fmax((coordinate - corner) / voxel_size, 0), side - 1));
}

bool is_right(const ls::queue& q, const downsampler& result, const std::vector<point>& cloud) {
  std::map<int, std::vector<point>> of_voxel;
  for (const point& p : cloud)
    of_voxel[(cell_of(p.x) * side + cell_of(p.y)) * side + cell_of(p.z)].push_back(p);
  bool right = ls::download(q, result.count)[0] == static_cast<int>(of_voxel.size());
  const std::vector<float> centroids = ls::download(q, result.centroids);
  auto next = centroids.begin();
  for (const auto& [voxel, members] : of_voxel) {
    for (const auto coordinate : {&point::x, &point::y, &point::z}) {
      double sum = 0;
      for (const point& p : members) sum += p.*coordinate;
      right = right && std::abs(*next++ - sum / static_cast<double>(members.size())) < 1e-4;
    }
  }
  return right;
}

}  // namespace

int main() try {
  const ls::queue q;
  const downsampler voxel_grid(q);
  const replay step(q, std::cref(voxel_grid));

  std::mt19937 engine(1);
  bool right = true;
  for (const float spread : {1.0F, 0.05F}) {
    std::normal_distribution<float> coordinate(100, spread);
    std::vector<point> cloud(points);
    for (point& p : cloud) p = {coordinate(engine), coordinate(engine), coordinate(engine)};
    ls::upload(q, &cloud[0].x, voxel_grid.cloud);
    step();
    right = right && is_right(q, voxel_grid, cloud);
  }
  std::printf("two clouds of %d points in %d^3 voxels: %s\n", points, side, right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
