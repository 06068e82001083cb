// RUN: -T cs_6_6
RWByteAddressBuffer plain;
globallycoherent RWByteAddressBuffer coherent;
void use(globallycoherent RWByteAddressBuffer buffer) { buffer.Store(0, 1); }

[numthreads(1, 1, 1)]
void main() {
  globallycoherent RWByteAddressBuffer local = ResourceDescriptorHeap[0];
  use(local);
  use(coherent);
  use(plain);
  local = plain;
}
