// RUN: -T vs_6_0 -spirv -fvk-use-dx-layout -Fo out
// Direct3D puts a member in the rest of a matrix's last row, where Vulkan allows one only after an array.
struct Frame { row_major float2x3 axes; };
cbuffer Packed {
  row_major float2x2 turns[2];
  float after_turns;
};
cbuffer Nested {
  Frame frame;
  float after_frame;
};
cbuffer Roomy {
  row_major float2x2 stays_a_matrix;
  float4 next_row;
};

float main() : VALUE {
  return turns[1][1].x + after_turns + mul(next_row.xy, frame.axes).z + after_frame + stays_a_matrix[1].y + next_row.x;
}
