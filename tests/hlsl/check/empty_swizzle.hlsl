// RUN: -T ps_6_0
// A number's token takes in the dots after it.
float main() : SV_Target {
  return 2.xx. + 1.xx..x;
}
