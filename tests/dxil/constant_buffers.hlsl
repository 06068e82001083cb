// RUN: -T ps_6_0 -E rows -Fo out
// RUN: -T ps_6_0 -E varying_indices -Fo out
// RUN: -T ps_6_0 -E switches -Fo out
// RUN: -T ps_6_2 -E halves -enable-16bit-types -Wno-conversion -Fo out
// RUN: -T ps_6_0 -E texture_buffer -Fo out
// RUN: -T ps_6_0 -E overlap -DOVERLAP
struct Base {
  float b;
};
struct Light : Base {
  float3 direction;
  uint kind : 3;
  int bias : 5;
};

cbuffer Scene {
  float2 size;
  float3 eye;  // Would straddle a row.
  Light light;
  row_major float2x3 by_rows;
  column_major float2x3 by_columns;
  float weights[3];
  double far;
  min16float dim;
  bool is_lit;
};

float rows() : SV_Target {
  return eye.z + light.direction.x + light.bias + by_rows[1][2] + by_columns[1][2] + (float)far + dim + is_lit;
}

float varying_indices(uint i : I) : SV_Target { return weights[i] + by_columns[i][2] + by_rows[i][1]; }

enum Mode { Off, On };
cbuffer Switches {
  Mode mode;
  bool2x2 toggles;
  float after;  // On a new row, as if the bools had minimum precision.
};
float switches() : SV_Target { return after; }

cbuffer Halves {
  half first;
  half3 second;
  float third;
};
float halves() : SV_Target { return second.z + third; }

tbuffer Bones {
  float4 unused;
  float2 scale;
};
float texture_buffer() : SV_Target { return scale.y; }

#ifdef OVERLAP
cbuffer Placed {
  float3 a : packoffset(c1);
  float b : packoffset(c1.z);
};
float overlap() : SV_Target { return a.x + b; }
#endif
