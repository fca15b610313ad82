# Makes the header behind <lanesort/transform.cuh>, which compiles the elementwise engine into a user's program. All
# that it needs is written out in it. The program's macros are put aside for its length, wherever they share a name
# with one of its macros or constants.

lanesort_flatten(cuda/transform_kernel.cuh ON engine ignored)
string(REGEX MATCHALL "\n#include <[^>]+>" includes "${engine}")
string(REGEX MATCHALL "\n#define [A-Za-z_0-9]+|[ (][A-Z][A-Z_0-9]+" names "${engine}")
list(TRANSFORM names REPLACE "^.*[ (]" "")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "^(.+)$" "\n#pragma push_macro(\"\\1\")\n#undef \\1" OUTPUT_VARIABLE saved)
list(TRANSFORM names REPLACE "^(.+)$" "#pragma pop_macro(\"\\1\")\n" OUTPUT_VARIABLE restored)
string(CONCAT before ${includes} ${saved})
string(CONCAT after ${restored})
lanesort_write(include/lanesort/detail/transform_kernel.cuh "#pragma once${before}\n${engine}${after}")
