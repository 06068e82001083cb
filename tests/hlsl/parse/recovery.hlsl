// RUN: -T ps_6_0
// One message for each fault, and nothing about the lines between them.
struct NoSemicolon { float a; }
float4 good(float4 a) { return a; }
flaot4 misspelt;
void statements() {
  float a = 1
  float b = a + ;
  for (int i = 0; i < ; ++i) { a = 1; }
  if (a > (b) { a = 2; } else { a = 3; }
  float* pointer;
  goto somewhere;
  a = 1.0q + 09;
  a = good(a).x;
}
}
float unfinished(
