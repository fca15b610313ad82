#include "benchmarks/file_rows.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <stdexcept>

#include "benchmarks/cases.hpp"

namespace lanesort::bench {

recipe recipe_from_file(const std::string& distribution, const data_request& wanted) {
  const std::size_t first = distribution.find(':') + 1, second = distribution.find(':', first);
  if (second == std::string::npos || !is_float(wanted.type)) {
    throw std::invalid_argument("'" + distribution +
                                "' must have the form file:COLUMNS:PATH, and fill floats");
  }
  const i64 columns = parse_count(distribution.substr(first, second - first));
  const std::string path = distribution.substr(second + 1);
  std::ifstream file(path, std::ios::binary);
  std::vector<float> row(static_cast<std::size_t>(columns));
  std::vector<i64> table;
  i64 rows = 0;
  for (;
       rows * wanted.lane_length < wanted.size && file.read(reinterpret_cast<char*>(row.data()), 4 * columns);
       ++rows) {
    for (const float value : row) table.push_back(std::bit_cast<std::uint32_t>(value));
    table.push_back(std::bit_cast<std::uint32_t>(std::ranges::min(row)));
  }
  if (rows == 0)
    throw std::invalid_argument("cannot read a row of " + std::to_string(columns) + " floats from " + path);
  return {{"fill_rows",
           wanted.size,
           {type_code(wanted.type), rows, columns + 1, wanted.lane_length, wanted.lane_stride},
           std::move(table)}};
}

}  // namespace lanesort::bench
