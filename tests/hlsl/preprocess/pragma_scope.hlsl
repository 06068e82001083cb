// RUN: -T vs_6_0 --emit-ir
// A pragma reaches the checker exactly where it stands, however far ahead the tokens are read.
float2x3 by_default;
#pragma pack_matrix(row_major)
float2x3 by_row; typedef float2x3 Rows; using Alias = float2x3;
_Pragma("pack_matrix(column_major)") float2x3 by_column; Rows by_typedef; Alias by_alias;
matrix<float, 2, 3 _Pragma("pack_matrix(row_major)")> by_its_end;

float3 main() : RESULT {
  float2 before = (float3)0;
#pragma dxc diagnostic push
#pragma dxc diagnostic ignored "-Wconversion"
  float2 within = (float3)0;
#pragma dxc diagnostic pop
  float2 after = (float3)0;
  return by_default[0] + by_row[0] + by_column[0];
}

#include "include/quiet.hlsli"
float2 still_quiet() { return (float3)0; }
