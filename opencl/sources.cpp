#include "opencl/sources.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "common/failure.hpp"

namespace lanesort::detail {
namespace {

void append_file(const std::string& name, std::string_view expression, std::set<std::string>& seen,
                 std::string& source) {
  if (!seen.insert(name).second) return;
  const auto files = embedded_files();
  const auto file = std::find_if(files.begin(), files.end(), [&](const auto& f) { return f.name == name; });
  if (file == files.end()) fail(errc::unsupported, "the OpenCL backend has no file ", name);

  // The #line directives keep a build log in terms of the files.
  constexpr std::string_view include = "#include \"";
  std::istringstream lines{std::string(file->text)};
  source += describe("#line 1 \"", name, "\"\n");
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.starts_with(include)) {
      append_file(line.substr(include.size(), line.find('"', include.size()) - include.size()), expression,
                  seen, source);
      source += describe("#line ", number + 1, " \"", name, "\"");
    } else if (line == "#include <expression>") {
      source += describe("#line 1 \"expression\"\n", expression, "\n#line ", number + 1, " \"", name, "\"");
    } else if (line != "#pragma once") {
      source += line;
    }
    source += '\n';
  }
}

}  // namespace

std::string program_source(std::string_view stem, std::string_view expression) {
  std::set<std::string> seen;
  std::string source;
  for (const std::string& name :
       {std::string("dialect.cl"), describe(stem, ".cl"), std::string("entry.cl")}) {
    append_file(name, expression, seen, source);
  }
  return source;
}

// Mesa's search for dead stores does not see that copying a whole struct reads it. Where an unrolled loop
// fills a struct and copies it, only the last copy gets its values. The search leaves volatile stores alone.
// It is the members that need the qualifier, because Clang ignores the struct's own in a braced initialiser.
std::string with_volatile_members(const std::string& source) {
  std::istringstream lines(source);
  std::string changed;
  bool in_struct = false;
  for (std::string line; std::getline(lines, line); changed += line + '\n') {
    in_struct = line.starts_with("typedef struct") || (in_struct && !line.starts_with('}'));
    const std::size_t name_end = line.find_first_of("[;/");
    if (!in_struct || name_end == std::string::npos || line[name_end] == '/') continue;
    const std::size_t star = line.rfind('*', name_end);
    line.insert(star == std::string::npos ? 0 : star + 1, " volatile");
  }
  return changed;
}

}  // namespace lanesort::detail
