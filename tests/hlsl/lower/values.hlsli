// Every value in a test that includes this is known when it is compiled, so the final IR is a list of answers.
void show(int value) { printf("%d", value); }
void show4(int4 v) { show(v.x * 1000 + v.y * 100 + v.z * 10 + v.w); }
