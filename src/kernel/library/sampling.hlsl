// Filtering and gathers. Mips and taps are loops, so that a call holds one fetch and compiles quickly.
#pragma once

#include "images.hlsl"

static const uint kCube = 4;  // In place of a count of dimensions.
static const int kSubtexelBits = 8;  // Direct3D snaps coordinates to this.
static const int kSubtexels = 1 << kSubtexelBits;
static const float kFarthest = 1 << 30;
static const float kTiniest = 1.17549435e-38;

// A vector in the frame of the face that `direction` points at: along its columns, its rows and its normal.
float3 in_face(float3 direction, float3 v, out uint face) {
  float3 size = abs(direction);
  bool is_z = size.z >= max(size.x, size.y);
  bool is_y = size.y >= size.x;
  bool is_negative = select(is_z, direction.z, select(is_y, direction.y, direction.x)) < 0;
  face = select(is_z, 4, select(is_y, 2, 0)) + is_negative;
  float3 mirrored = select(is_negative, -v, v);
  return select(is_z, float3(mirrored.x, -v.y, mirrored.z),
                select(is_y, float3(v.x, mirrored.z, mirrored.y), float3(-mirrored.z, -v.y, mirrored.x)));
}

// The square of a gradient's length, in texels.
float footprint(ImageHeader header, float3 coordinate, uint shape, float3 gradient) {
  if (shape == kCube) {
    uint face;
    float3 at = in_face(coordinate, coordinate, face);
    float3 change = in_face(coordinate, gradient, face);
    gradient = float3((change.xy - at.xy / at.z * change.z) * (0.5 / at.z), 0);
  }
  float3 texels = gradient * (uint3)header.extents;
  return dot(texels, texels);
}

float gradient_level(ByteAddressBuffer image, float3 coordinate, uint shape, float3 across, float3 down) {
  ImageHeader header = image.Load<ImageHeader>(0);
  float longest = max(footprint(header, coordinate, shape, across), footprint(header, coordinate, shape, down));
  return 0.5 * log2(max(longest, kTiniest));
}

float clamped_level(Sampler state, float level) { return max(min(level + state.lod_bias, state.max_lod), state.min_lod); }
float existing_level(ImageHeader header, float level) { return max(min(level, (int)header.mips - 1), 0); }

float level_of_detail(ByteAddressBuffer image, ByteAddressBuffer sampler_bytes, float level, bool is_clamped) {
  Sampler state = sampler_bytes.Load<Sampler>(0);
  return is_clamped ? existing_level(image.Load<ImageHeader>(0), clamped_level(state, level)) : level + state.lod_bias;
}

// The two texels around a coordinate, along one axis.
struct Span {
  int2 texels;
  float2 weights;
  bool2 is_inside;  // Otherwise it is the border.
};

Span find_span(float coordinate, int size, int offset, Address mode, bool is_linear, int apron) {
  // A repeating coordinate is brought into its first period, so that its texels are at most one beyond that.
  bool repeats = (uint)mode >= (uint)Address::Wrap;
  [branch] if (repeats) {
    if (offset != 0) coordinate += (float)offset / size;
    offset = 0;
    coordinate -= floor(coordinate * (mode == Address::Wrap ? 1 : 0.5)) * (mode == Address::Wrap ? 1 : 2);
  }
  float scaled = coordinate * (size * kSubtexels);
  int snapped = (int)round(select(scaled < -kFarthest, -kFarthest, scaled)) - select(is_linear, kSubtexels / 2, 0);
  float fraction = (snapped & select(is_linear, kSubtexels - 1, 0)) * (1.0 / kSubtexels);
  int2 texels = (snapped >> kSubtexelBits) + offset + int2(0, 1);
  [branch] if (repeats) {
    uint period = mode == Address::Wrap ? size : 2 * size;
    texels.x = min((uint)texels.x, texels.x + period);
    texels = min((uint2)texels, texels - period);
    texels = min(texels, 2 * size - 1 - texels);
  } else [branch] if (mode == Address::MirrorOnce) {
    texels = max(texels, ~texels);
  }
  Span span;
  span.texels = clamp(texels, -apron, size - 1 + apron);
  span.weights = float2(1 - fraction, fraction);
  span.is_inside = or(span.texels == texels, mode != Address::Border);
  return span;
}

// Where a sample falls. A cube's face becomes a layer, whose apron makes its edges seamless.
struct Lookup {
  ImageHeader header;
  Sampler state;
  float3 coordinate;
  int3 offset;
  uint layer;
  uint dimensions;
  bool is_cube;

  Span span(Mip mip, uint axis, bool is_linear) {
    if (is_cube) return find_span(coordinate[axis], mip.extents[axis], 0, Address::Clamp, is_linear, select(is_linear, header.apron, 0));
    return find_span(coordinate[axis], mip.extents[axis], offset[axis], state.address[axis], is_linear, 0);
  }

  uint4 border() { return with_defaults(header, asuint((float4)state.border)); }

  float compare(float reference, float texel) {
    if (header.encoding == Encoding::Unorm) reference = saturate(reference);
    uint outcome = select(reference < texel, (uint)Comparison::Less,
                          select(reference == texel, (uint)Comparison::Equal, (uint)Comparison::Greater));
    return (outcome & (uint)state.comparison) != 0;
  }
};

Lookup look_up(ByteAddressBuffer image, ByteAddressBuffer sampler_bytes, float3 coordinate, float layer, int3 offset, uint shape) {
  Lookup lookup;
  lookup.header = image.Load<ImageHeader>(0);
  lookup.state = sampler_bytes.Load<Sampler>(0);
  lookup.coordinate = coordinate;
  lookup.offset = offset;
  lookup.is_cube = shape == kCube;
  lookup.dimensions = lookup.is_cube ? 2 : shape;
  int layers = lookup.header.layers / (lookup.is_cube ? 6 : 1);
  lookup.layer = max(min((int)round(layer), layers - 1), 0);
  if (lookup.is_cube) {
    uint face;
    float3 at = in_face(coordinate, coordinate, face);
    lookup.coordinate.xy = at.xy * (0.5 / at.z) + 0.5;
    lookup.layer = 6 * lookup.layer + face;
  }
  return lookup;
}

struct Blend {
  uint element;
  bool compares;
  float reference;
  float4 sum;

  // A texel of no weight counts for nothing, even if it is infinite.
  void add(Lookup lookup, uint4 texel, float weight) {
    float4 value = compares ? lookup.compare(reference, asfloat(texel.x)) : asfloat(texel);
    if (element != kFloatElement) {
      sum = select(weight != 0, value, sum);  // Integers are never filtered.
    } else [branch] if (compares || lookup.state.reduction == Reduction::Mean) {
      sum = select(weight != 0, sum + weight * value, sum);
    } else {
      float direction = select(weight == 0, 0, lookup.state.reduction == Reduction::Least ? -1.0 : 1.0);
      sum = select(direction * value > direction * sum, value, sum);
    }
  }
};

// The texels around a sample in one mip: two along each axis. Bit `n` of a tap's number picks one along axis `n`.
struct Taps {
  uint dimensions;
  uint first;
  uint2 steps[3];
  float2 weights[3];
  float share;

  // Leaves out the axes before `first_axis`.
  float find(uint tap, uint first_axis, out uint index) {
    float weight = share;
    index = first;
    [unroll] for (uint axis = first_axis; axis < dimensions; ++axis) {
      bool is_second = tap >> axis & 1;
      index += select(is_second, steps[axis].y, steps[axis].x);
      weight *= select(is_second, weights[axis].y, weights[axis].x);
    }
    return weight;
  }
};

// The commonest case has a loop of its own, which reads a row's two texels together wherever they are neighbours.
void blend_bytes(ByteAddressBuffer image, Taps taps, inout float4 sum) {
  [loop] for (uint tap = 0; tap < 1u << taps.dimensions; tap += 2) {
    uint row;
    float2 weights = taps.find(tap, 1, row) * (1.0 / 255) * taps.weights[0];
    uint2 pair = image.Load2(offset_of(row + taps.steps[0].x, kFloatElement));
    if (taps.steps[0].y != taps.steps[0].x + 1) pair.y = image.Load(offset_of(row + taps.steps[0].y, kFloatElement));
    sum = sum + weights.x * bytes_of(pair.x) + weights.y * bytes_of(pair.y);
  }
}

void filter_mip(ByteAddressBuffer image, Lookup lookup, uint mip_number, bool is_linear, float share, inout Blend blend) {
  Mip mip = find_mip(image, mip_number);
  uint3 pitches = uint3(1, mip.row_pitch, mip.slice_pitch);
  Taps taps = (Taps)0;
  taps.dimensions = lookup.dimensions;
  taps.first = mip.first + lookup.layer * mip.slice_pitch;
  taps.share = share;
  float inside = 1;
  [unroll] for (uint axis = 0; axis < taps.dimensions; ++axis) {
    Span span = lookup.span(mip, axis, is_linear);
    taps.steps[axis] = span.texels * pitches[axis];
    taps.weights[axis] = select(span.is_inside, span.weights, 0);
    inside *= taps.weights[axis].x + taps.weights[axis].y;
  }
  if (inside < 1) blend.add(lookup, lookup.border(), share * (1 - inside));

  Sampler state = lookup.state;
  bool may_be_linear = and(blend.element == kFloatElement, or(state.min_filter == Filter::Linear, state.mag_filter == Filter::Linear));
  if (all(bool4(may_be_linear, !blend.compares, lookup.header.is_packed, state.reduction == Reduction::Mean))) {
    blend_bytes(image, taps, blend.sum);
    return;
  }
  [loop] for (uint tap = 0; tap < (may_be_linear ? 1u << taps.dimensions : 1); ++tap) {
    uint index;
    float weight = taps.find(tap, 0, index);
    blend.add(lookup, fetch(lookup.header, image, index, blend.element), weight);
  }
}

uint4 sample_level(ByteAddressBuffer image, ByteAddressBuffer sampler_bytes, float3 coordinate, float layer, int3 offset,
                   uint shape, uint element, bool compares, float reference, float level, float lowest_level) {
  Lookup lookup = look_up(image, sampler_bytes, coordinate, layer, offset, shape);
  Sampler state = lookup.state;
  level = max(clamped_level(state, level), lowest_level);
  bool is_float = element == kFloatElement;
  bool is_linear = and(is_float, select(level > 0, state.min_filter == Filter::Linear, state.mag_filter == Filter::Linear));
  bool blends_mips = and(is_float, state.mip_filter == Filter::Linear);
  level = round(existing_level(lookup.header, level) * kSubtexels) * (1.0 / kSubtexels);
  float nearer = floor(level + select(blends_mips, 0, 0.5));
  float fraction = select(blends_mips, level - nearer, 0);

  float start = state.reduction == Reduction::Least ? 1.#INF : -1.#INF;
  Blend blend = {element, compares, reference, (float4)(compares || state.reduction == Reduction::Mean ? 0 : start)};
  [loop] for (uint i = 0; i <= (uint)blends_mips; ++i) {
    float share = i == 0 ? 1 - fraction : fraction;
    if (share != 0) filter_mip(image, lookup, (int)nearer + i, is_linear, share, blend);
  }
  return asuint(blend.sum);
}

uint4 gather(ByteAddressBuffer image, ByteAddressBuffer sampler_bytes, float3 coordinate, float layer, int3 offset, uint shape,
             uint element, bool compares, float reference, uint channel) {
  Lookup lookup = look_up(image, sampler_bytes, coordinate, layer, offset, shape);
  Mip mip = find_mip(image, 0);
  Span across = lookup.span(mip, 0, true);
  Span down = lookup.span(mip, 1, true);
  uint4 indices = mip.first + lookup.layer * mip.slice_pitch + down.texels.yyxx * mip.row_pitch + across.texels.xyyx;
  uint4 texels;
  [unroll] for (uint i = 0; i < 4; ++i) texels[i] = fetch(lookup.header, image, indices[i], element)[channel];
  texels = select(and(down.is_inside.yyxx, across.is_inside.xyyx), texels, lookup.border()[channel]);
  [unroll] for (uint i = 0; compares && i < 4; ++i) texels[i] = asuint(lookup.compare(reference, asfloat(texels[i])));
  return texels;
}
