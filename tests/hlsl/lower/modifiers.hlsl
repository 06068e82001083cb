// RUN: -T ps_6_6 --emit-ir
struct Depths {
  precise float exact;
  float loose;
};

precise float scale(precise float x) { return x * 3; }

float main(float a : A) : SV_Target {
  globallycoherent RWBuffer<float> buffer = ResourceDescriptorHeap[2];
  Depths d = { a + 1, a + 2 };
  precise float sum = d.exact + d.loose;
  buffer[0] = sum;
  return scale(a - 1);
}
