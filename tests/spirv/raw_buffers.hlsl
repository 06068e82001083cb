// RUN: -T cs_6_2 -E words -spirv -Fo out
// RUN: -T cs_6_2 -E halves -spirv -enable-16bit-types -Fo out
struct Pair {
  float weight;
  double sum;
};
RWByteAddressBuffer bytes;

[numthreads(1, 1, 1)]
void words(uint offset : SV_GroupIndex) {
  const Pair pair = bytes.Load<Pair>(offset);
  bytes.Store<double>(offset * 16, pair.sum + pair.weight);
}

// The first store must leave the word's other half alone, even if another lane writes it.
[numthreads(1, 1, 1)]
void halves(uint offset : SV_GroupIndex) {
  bytes.Store<half>(offset, bytes.Load<half>(6));
  bytes.Store<half2>(offset * 8 + 4, half2(1, 2));
}
