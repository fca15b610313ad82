// The start of each of the benchmark's programs.

#define FUNCTION static inline

typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef int i32;
typedef long i64;
