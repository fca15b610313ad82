# Writes what the host and the backends need of each kernel file, <stem>_kernel.cl, into generated/ of the build:
#
#   <stem>_kernel.hpp    `<stem>_file`, which describes the kernel to planners
#   <buffers>.hpp        the host's twin of the kernel's struct of buffers, with a `region` for each pointer
#   <stem>_kernel.cuh    `<stem>_body`, a class template that holds the kernel's text, for CUDA
#   <target>_texts.cpp   the same texts as strings, for OpenCL
#
# Changing a kernel makes the build configure again, and only the files whose content changes are touched.

include(${CMAKE_CURRENT_LIST_DIR}/flatten.cmake)

function(lanesort_write name content)
  set(path ${lanesort_BINARY_DIR}/${name})
  file(WRITE ${path}.new "${content}")
  file(COPY_FILE ${path}.new ${path} ONLY_IF_DIFFERENT)
  file(REMOVE ${path}.new)
endfunction()

function(_lanesort_write_buffers text buffers)
  string(REGEX MATCH "typedef struct {([^}]*)} ${buffers};" ignored "${text}")
  string(REGEX REPLACE "\n[^\n]*\\* " "\n  region " members "${CMAKE_MATCH_1}")
  lanesort_write(generated/${buffers}.hpp "#pragma once
#include \"common/layout/region.hpp\"
namespace lanesort::detail {
struct ${buffers} {${members}};
}
")
endfunction()

# A specialization constant that a launch leaves out is -1, which makes the kernel use the run-time value.
function(_lanesort_opencl_text path arguments buffers out)
  lanesort_flatten(${path} ON text headers)
  string(REGEX MATCHALL "SPECIALIZED\\([A-Z_]+" constants "${text}")
  list(REMOVE_DUPLICATES constants)
  list(TRANSFORM constants REPLACE "^.*\\((.*)$" "#ifndef SPECIALIZED_\\1\n#define SPECIALIZED_\\1 -1\n#endif\n")
  list(JOIN constants "" defaults)
  set(${out} "${defaults}${text}typedef ${arguments} kernel_arguments;\ntypedef ${buffers} kernel_buffers;\n" PARENT_SCOPE)
endfunction()

# The files are given by their paths in the repository. One under opencl/ or in a folder serial/ has no CUDA
# instances.
function(lanesort_add_kernels target)
  set(texts "")
  foreach(path IN LISTS ARGN)
    string(REGEX MATCH "([a-z_0-9]+)_kernel\\.cl$" ignored ${path})
    set(stem ${CMAKE_MATCH_1})
    file(STRINGS ${lanesort_SOURCE_DIR}/${path} parameters REGEX "^#pragma parameters ")
    string(REGEX MATCHALL "[A-Z_]+" parameters "${parameters}")
    lanesort_flatten(${path} OFF body headers)
    if(NOT body MATCHES "FUNCTION void run\\([ \n]*const ([a-z_]+)\\* [a-z]+,[ \n]+([a-z_]+) buffers,")
      message(FATAL_ERROR "${path} must define run(const ARGUMENTS* a, BUFFERS buffers, exchange, shared)")
    endif()
    set(arguments ${CMAKE_MATCH_1})
    set(buffers ${CMAKE_MATCH_2})
    _lanesort_write_buffers("${body}" ${buffers})

    set(text nullptr)
    if(LANESORT_OPENCL)
      _lanesort_opencl_text(${path} ${arguments} ${buffers} program)
      set(text ${stem}_text)
      string(APPEND texts "extern const char ${text}[] = R\"text(${program})text\";\n")
    endif()
    set(instances nullptr)
    if(LANESORT_CUDA AND NOT path MATCHES "^opencl/|/serial/")
      set(instances list_${stem})
      list(JOIN parameters ", int " declared)
      if(NOT parameters)
        set(declared "...")
      endif()
      lanesort_write(generated/${stem}_kernel.cuh "#pragma once
#include \"cuda/entry.cuh\"
#include \"generated/${stem}_kernel.hpp\"
namespace lanesort::detail {
template <int ${declared}>
struct ${stem}_body {
${body}};
}
")
    endif()

    list(TRANSFORM headers REPLACE "^(.+)$" "#include \"\\1\"\n")
    list(JOIN headers "" includes)
    list(TRANSFORM parameters REPLACE "^(.+)$" "\"\\1\"")
    list(JOIN parameters ", " names)
    lanesort_write(generated/${stem}_kernel.hpp "#pragma once
#include \"common/runtime/kernel.hpp\"
#include \"generated/${buffers}.hpp\"
${includes}namespace lanesort::detail {
extern const char ${stem}_text[];
void list_${stem}(instance_list& list);
inline constexpr kernel_file<${arguments}, ${buffers}> ${stem}_file{\"${stem}\", {${names}}, ${text}, ${instances}};
}
")
  endforeach()
  lanesort_write(generated/${target}_texts.cpp "namespace lanesort::detail {\n${texts}}\n")
  target_sources(${target} PRIVATE ${lanesort_BINARY_DIR}/generated/${target}_texts.cpp)
endfunction()
