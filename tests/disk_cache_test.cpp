// The cache of OpenCL programs on disk.

#if LANESORT_WITH_OPENCL

#include "opencl/disk_cache.hpp"

#include <sys/stat.h>
#include <lanesort/opencl.hpp>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <future>
#include <set>

#include "opencl/driver.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

namespace fs = std::filesystem;
namespace compute = boost::compute;
using detail::disk_cache;

class temporary_folder {
 public:
  temporary_folder() {
    std::string name = fs::temp_directory_path() / "lanesort-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path_ = name;
  }
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }
  std::set<fs::path> files() const { return {fs::directory_iterator(path_), {}}; }

 private:
  fs::path path_;
};

// A file that is written anew gets another one, as the old file still exists then.
ino_t inode_of(const fs::path& file) {
  struct stat status = {};
  REQUIRE(stat(file.c_str(), &status) == 0);
  return status.st_ino;
}

// Adds in a new context, which has no program yet.
void add_afresh(const compute::device& device, const fs::path& cache) {
  const compute::context context(device);
  const compute::command_queue commands(context, device);
  const char* const name = "LANESORT_CACHE_DIR";
  const char* const held = std::getenv(name);
  const std::optional<std::string> before = held != nullptr ? std::optional<std::string>(held) : std::nullopt;
  setenv(name, cache.c_str(), 1);
  const queue q = from_opencl(commands.get());
  before ? setenv(name, before->c_str(), 1) : unsetenv(name);
  const array<float> x = upload(q, std::vector<float>{1, 2, 3});
  add(q, x, x, x);
  REQUIRE(download(q, x) == std::vector<float>{2, 4, 6});
}

}  // namespace

TEST_CASE("disk cache: finds what was saved under the same key, in a folder that it makes private") {
  const temporary_folder outer;
  const fs::path folder = outer.path() / "caches/lanesort/";
  const std::string binary("a\0b\n", 4);
  disk_cache(folder, 1000).save("key", binary);
  CHECK(disk_cache(folder, 1000).find("key") == binary);
  CHECK(!disk_cache(folder, 1000).find("other key"));
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
}

TEST_CASE("disk cache: an entry that is cut short or has any byte changed is a miss") {
  const temporary_folder folder;
  const disk_cache cache(folder.path(), 1000);
  cache.save("key", "binary");
  const fs::path file = *folder.files().begin();
  for (std::size_t at = 0, bytes = fs::file_size(file); at < bytes; ++at) {
    std::fstream entry(file, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = entry.seekg(static_cast<std::streamoff>(at)).get();
    entry.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(byte ^ 1)).flush();
    CHECK(!cache.find("key"));
    cache.save("key", "binary");
    fs::resize_file(file, at);
    CHECK(!cache.find("key"));
    cache.save("key", "binary");
    CHECK(cache.find("key") == "binary");
  }
}

TEST_CASE("disk cache: trusts no folder or file that others may write") {
  const temporary_folder folder;
  const disk_cache cache(folder.path(), 1000);
  cache.save("key", "binary");
  for (const fs::path& shared : {folder.path(), *folder.files().begin()}) {
    for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(shared, others, fs::perm_options::add);
      CHECK(!cache.find("key"));
      fs::permissions(shared, others, fs::perm_options::remove);
      CHECK(cache.find("key") == "binary");
    }
  }
  fs::permissions(folder.path(), fs::perms::all);
  cache.save("second key", "binary");
  CHECK(folder.files().size() == 1);
}

TEST_CASE("disk cache: no folder, or one that cannot be made, only gives misses") {
  const temporary_folder folder;
  std::ofstream(folder.path() / "file") << "text";
  for (const fs::path& path : {fs::path(), folder.path() / "file", folder.path() / "file/below"}) {
    const disk_cache cache(path, 1000);
    cache.save("key", "binary");
    CHECK(!cache.find("key"));
  }
}

TEST_CASE("disk cache: drops the entries that were used longest ago, and no other file") {
  const temporary_folder folder;
  const disk_cache cache(folder.path(), 3500);
  const std::string binary(1000, 'x');
  std::ofstream(folder.path() / "notes") << binary << binary << binary << binary;
  for (const char* key : {"a", "b", "c"}) {
    cache.save(key, binary);
    for (const fs::path& file : folder.files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
  }
  CHECK(cache.find("a"));
  cache.save("d", binary);
  CHECK(!cache.find("b"));
  for (const char* key : {"a", "c", "d"}) CHECK(cache.find(key) == binary);
  CHECK(fs::exists(folder.path() / "notes"));
}

TEST_CASE("disk cache: writers of one key leave a whole entry at all times") {
  const temporary_folder folder;
  const disk_cache cache(folder.path(), 1 << 20);
  const auto misses = [&](char fill) {
    int count = 0;
    for (int i = 0; i < 100; ++i) {
      cache.save("key", std::string(50000, fill));
      count += cache.find("key") ? 0 : 1;
    }
    return count;
  };
  std::future<int> other = std::async(std::launch::async, misses, 'a');
  CHECK(misses('b') + other.get() == 0);
  CHECK(folder.files().size() == 1);
}

TEST_CASE("disk cache: a new context loads a saved program, and builds a damaged one again" *
          doctest::test_suite("drivers")) {
  on_devices_of(backend::opencl, [](const target& on) {
    const compute::device device = compute::command_queue(opencl_queue(on.q)).get_device();
    if (!detail::traits_of(device).saves_programs) return;
    const temporary_folder folder;
    add_afresh(device, folder.path());
    // A device that tries sub-groups also saves that trial, which is a far smaller program.
    REQUIRE(!folder.files().empty());
    const fs::path file =
        std::ranges::max(folder.files(), {}, [](const fs::path& each) { return fs::file_size(each); });
    const ino_t first = inode_of(file);
    add_afresh(device, folder.path());
    CHECK(inode_of(file) == first);
    fs::resize_file(file, fs::file_size(file) - 1);
    add_afresh(device, folder.path());
    CHECK(inode_of(file) != first);
  });
}

}  // namespace lanesort::test

#endif
