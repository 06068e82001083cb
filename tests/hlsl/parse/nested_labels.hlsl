// RUN: -T ps_6_0 --emit-ir=final
// RUN: -T ps_6_0 -DWRONG
struct Parts { int first; struct { int second; }; };

int main() : SV_Target {
  Parts parts = {1, 2};
  int sum = 0;
  switch (parts.second) {
    case 1: { sum += 1; case 2: sum += 20; }
    case 3: sum += 300; break;
#ifdef WRONG
    case 4: int skipped = 1;
    case 5: if (sum) { case 6: break; }
    default:
#endif
  }
  return sum;
}
