// RUN: -T vs_6_0 --emit-ir=final
// `#INF` is part of its number, even in a macro where `#` would be an operator.
#define INF 5
#define LARGEST() 1.#INF
float3 main() : RESULT { return float3(LARGEST(), -1.#INF, 1.0#INFf); }
