// RUN: -T lib_6_3
struct S {
  int operator+(int a, int b);
  static int operator-(int a);
  int twice();
  int twice();
};
S operator*(float scale, S s);

enum Plain { A };
enum Other { B };
enum class Scoped { C };
void give(out float x) { x = 1; }

void wrong(float2 pair) {
  A == B;
  Scoped::C < Scoped::C;
  int list[1] = {Scoped::C};
  pair.x = float(pair);
  give(pair);
}
