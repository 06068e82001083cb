// clang-format off
// Linear algebra needs Shader Model 6.10. Below that, this header brings in only these two.
#include <enable_if>
#include <type_traits>
