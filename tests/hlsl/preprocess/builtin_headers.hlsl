// RUN: -T ps_6_9 --emit-ir=final
#include <type_traits>
#include <vector_utils>

float4 main() : SV_Target {
  vector<float, 6> whole = {1, 2, 3, 4, 5, 6};
  return float4(hlsl::slice<3, 2>(whole), hlsl::is_signed<uint>::value, hlsl::is_arithmetic<uint>::value);
}
