#include "opencl/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <tuple>
#include <vector>

#include "common/failure.hpp"

namespace lanesort::detail {
namespace {

namespace fs = std::filesystem;

// The folder may hold other files, which are left alone. An unfinished entry's name starts with this too.
constexpr std::string_view name_prefix = "lanesort-program-";

using file = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

fs::path default_folder() {
  if (const char* chosen = secure_getenv("LANESORT_CACHE_DIR")) return chosen;
  if (const char* caches = secure_getenv("XDG_CACHE_HOME"); caches != nullptr && *caches == '/') {
    return fs::path(caches) / "lanesort";
  }
  const char* home = secure_getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/lanesort" : fs::path();
}

// A binary is code that this process will run, so nobody else may have been able to write it.
bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool is_private(const fs::path& folder) {
  struct stat status = {};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && is_private(status);
}

// An entry is the key's length, the key, the binary, and a checksum of the binary.
std::string head_of(std::string_view key) { return describe(key.size(), "\n", key); }

std::string checksum_of(std::string_view binary) {
  const std::size_t hash = std::hash<std::string_view>()(binary);
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

}  // namespace

disk_cache::disk_cache() : disk_cache(default_folder(), u64{256} << 20) {}

disk_cache::disk_cache(fs::path folder, u64 max_bytes) : folder_(std::move(folder)), max_bytes_(max_bytes) {}

fs::path disk_cache::file_of(std::string_view key) const {
  return folder_ / describe(name_prefix, std::hash<std::string_view>()(key));
}

std::optional<std::string> disk_cache::find(std::string_view key) const {
  if (!is_private(folder_)) return {};
  const file opened(std::fopen(file_of(key).c_str(), "rbe"), std::fclose);
  struct stat status = {};
  if (!opened || fstat(fileno(opened.get()), &status) != 0 || !is_private(status)) return {};
  const auto bytes = static_cast<std::size_t>(status.st_size);
  const std::string head = head_of(key);
  if (bytes < head.size() + sizeof(std::size_t) || bytes > max_bytes_) return {};
  std::string entry(bytes, 0);
  if (std::fread(entry.data(), 1, bytes, opened.get()) != bytes || !entry.starts_with(head)) return {};
  std::string binary = entry.substr(head.size(), bytes - head.size() - sizeof(std::size_t));
  if (!entry.ends_with(checksum_of(binary))) return {};
  futimens(fileno(opened.get()), nullptr);  // `trim` goes by this time.
  return binary;
}

// Renaming a finished file means that no reader sees part of one.
void disk_cache::save(std::string_view key, std::string_view binary) const {
  std::error_code ignored;
  fs::create_directories((folder_ / "").parent_path().parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);
  if (!is_private(folder_)) return;
  std::string unfinished = file_of(key).string() + ".XXXXXX";
  const int descriptor = mkostemp(unfinished.data(), O_CLOEXEC);
  if (descriptor < 0) return;
  const std::string entry = describe(head_of(key), binary, checksum_of(binary));
  const bool is_whole = write(descriptor, entry.data(), entry.size()) == std::ssize(entry);
  if (close(descriptor) == 0 && is_whole) fs::rename(unfinished, file_of(key), ignored);
  fs::remove(unfinished, ignored);
  trim();
}

void disk_cache::trim() const {
  std::vector<std::tuple<fs::file_time_type, u64, fs::path>> entries;
  std::error_code failure;
  for (fs::directory_iterator at(folder_, failure), end; at != end; at.increment(failure)) {
    if (!at->path().filename().string().starts_with(name_prefix)) continue;
    const u64 bytes = at->file_size(failure);
    if (!failure) entries.emplace_back(at->last_write_time(failure), bytes, at->path());
  }
  std::ranges::sort(entries, std::greater());
  u64 kept = 0;
  for (const auto& [time, bytes, path] : entries) {
    kept += bytes;
    if (kept > max_bytes_) fs::remove(path, failure);
  }
}

}  // namespace lanesort::detail
