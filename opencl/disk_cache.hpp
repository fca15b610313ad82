#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/base/integers.h"

namespace lanesort::detail {

// Keeps the binaries of programs in a folder, one to a file, for any number of processes at once. Whatever
// goes wrong with the folder or a file makes a miss, and never an error.
class disk_cache {
 public:
  // The folder that LANESORT_CACHE_DIR names, or else the user's default.
  disk_cache();
  // An empty path turns the cache off.
  disk_cache(std::filesystem::path folder, u64 max_bytes);

  std::optional<std::string> find(std::string_view key) const;

  // Removes the entries that were used longest ago, until all fit.
  void save(std::string_view key, std::string_view binary) const;

 private:
  std::filesystem::path file_of(std::string_view key) const;
  void trim() const;

  std::filesystem::path folder_;
  u64 max_bytes_;
};

}  // namespace lanesort::detail
