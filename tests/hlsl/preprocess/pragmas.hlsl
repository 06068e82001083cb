// RUN: -P
// RUN: -P -WX -DQUIET
#define ORDER row_major
#define PRAGMA(x) _Pragma(#x)
#pragma pack_matrix(ORDER)
before PRAGMA(pack_matrix(column_major)) after
#pragma warning(disable : 3571)
#pragma message("two " "parts")
#pragma dxc diagnostic push
#pragma dxc diagnostic ignored "-Wmacro-redefined"
#define ORDER 1
#pragma dxc diagnostic pop
#ifndef QUIET
#define ORDER 2
#define ORDER  2 // The same again.
#endif
