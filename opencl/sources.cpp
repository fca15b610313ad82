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

}  // namespace lanesort::detail
