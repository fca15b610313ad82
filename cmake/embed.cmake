# Writes OUTPUT, the C++ source that holds the text of FILES; see opencl/sources.hpp.

set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"opencl/sources.hpp\"

std::span<const lanesort::detail::embedded_file> lanesort::detail::embedded_files() {
  static constexpr embedded_file files[] = {
${entries}  };
  return files;
}
")
