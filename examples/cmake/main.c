#include <stdio.h>

#include "forward.spv.h"
#include "triangle_vertex_main.dxil.h"

int main(void) {
  printf("%.4s: %zu bytes\n", (const char*)triangle_vertex_main_dxil, sizeof triangle_vertex_main_dxil);
  printf("SPIR-V: %zu bytes\n", sizeof forward_spv);
  return 0;
}
