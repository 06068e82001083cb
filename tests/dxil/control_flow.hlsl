// RUN: -T vs_6_0 -E nested_exits -Fo out
// RUN: -T vs_6_0 -E shared_cases -Fo out
// RUN: -T vs_6_0 -E counted_loop -Fo out
// RUN: -T vs_6_0 -E wave_before_break -Fo out
// RUN: -T vs_6_0 -E endless
RWByteAddressBuffer data;

// Three arms meet in one block.
float nested_exits(float x : X) : Y {
  [branch] if (x > 0) {
    [branch] if (x > 1) return sin(x);
    return cos(x);
  }
  return x;
}

// A phi cannot take two values from the switch's block, so one of them gets a block of its own.
uint shared_cases(uint i : I) : Y {
  [branch] switch (i) {
    case 1:
    case 2: return 10;
    case 3: return data.Load(0);
    default: return 30;
  }
}

uint counted_loop(uint n : N) : Y {
  uint sum = 0;
  [loop] for (uint i = 0; i < n; ++i) sum += data.Load(i * 4);
  return sum;
}

// The sum must be taken among the lanes of one iteration, so its block keeps an edge back to the loop.
uint wave_before_break(uint key : K) : Y {
  for (;;) {
    if (key == WaveReadLaneFirst(key)) return WaveActiveSum(key);
  }
}

void endless() {
  while (true) data.Store(0, 1);
}
