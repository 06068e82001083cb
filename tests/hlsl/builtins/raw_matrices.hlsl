// The order of a matrix in a raw buffer is DXC's, which differs by target.
// RUN: -T cs_6_2 --emit-ir
// RUN: -T cs_6_2 --emit-ir -spirv -Zpr
// RUN: -T cs_6_2 --emit-ir -spirv -fspv-use-legacy-buffer-matrix-order

RWByteAddressBuffer buffer;

struct Rows { row_major float2x2 value; };
struct Columns { float2x2 value; };

[numthreads(1, 1, 1)] void main() {
  const Rows rows = {1, 2, 3, 4};
  buffer.Store(0, rows);
  buffer.Store(0, rows.value);
  buffer.Store<float2x2>(0, rows.value);
  buffer.Store(0, buffer.Load<float2x2>(16)[0]);
  buffer.Store(0, buffer.Load<Columns>(32).value[0]);
}
