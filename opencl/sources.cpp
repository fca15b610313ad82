#include "opencl/sources.hpp"

#include <sstream>

#include "common/failure.hpp"

namespace lanesort::detail {

// The build generates these from dialect.cl and entry.cl.
extern const char dialect_text[];
extern const char entry_text[];

std::string program_source(const kernel_variant& variant) {
  constexpr std::string_view hole = "#include <expression>";
  std::string source = describe(dialect_text, variant.source->opencl_text, entry_text);
  if (const std::size_t at = source.find(hole); at != std::string::npos) {
    source.replace(at, hole.size(), describe("#line 1 \"expression\"\n", variant.expression));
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
