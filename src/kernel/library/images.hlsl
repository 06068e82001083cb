// Loads, stores and sizes of textures and typed buffers. Texels travel as their bits.
//
// Whatever comes from a header is uniform unless the handle varies, so a branch on it costs a packet almost nothing.
#pragma once

#include "layout.h"

static const uint kOutside = 0x80000000;  // An offset beyond every descriptor.

// What the shader's element type is. It is constant at each call. A wide texel is four words: two 64-bit channels.
static const uint kFloatElement = 0;
static const uint kIntegerElement = 1;
static const uint kWideElement = 2;

struct Mip {
  uint3 extents;
  uint first;
  uint row_pitch;
  uint slice_pitch;
};

uint3 mip_extents(ImageHeader header, uint mip) {
  uint3 extents = (uint3)header.extents;
  return mip == 0 ? extents : max(extents >> mip, 1);
}

Mip find_mip(ByteAddressBuffer image, uint number) {
  ImageHeader header = image.Load<ImageHeader>(0);
  Mip mip;
  mip.extents = mip_extents(header, number);
  mip.first = image.Load(kTablesOffset + 4 * number);
  mip.row_pitch = mip.extents.x + 2 * header.apron;
  mip.slice_pitch = mip.row_pitch * (mip.extents.y + 2 * header.apron);
  return mip;
}

// Gives whether there is such a texel.
bool find_texel(ByteAddressBuffer image, uint3 position, uint layer, uint mip_number, uint sample_number, out uint index) {
  ImageHeader header = image.Load<ImageHeader>(0);
  Mip mip = find_mip(image, mip_number);
  uint slice = position.z + layer * header.samples + sample_number;
  index = mip.first + slice * mip.slice_pitch + position.y * mip.row_pitch + position.x;
  return all(bool4(all(position < mip.extents), layer < header.layers, mip_number < header.mips, sample_number < header.samples));
}

uint offset_of(uint index, uint element) { return kPlanesOffset + index * (element == kWideElement ? 8 : 4); }

float4 bytes_of(uint word) { return int4(word >> uint4(0, 8, 16, 24) & 0xff); }

// DXIL takes each 64-bit channel as two integers, and a heap's handle does not say that it has any.
uint element_in(ImageHeader header, uint element) { return element == kIntegerElement && header.is_wide ? kWideElement : element; }

template <typename Planes>
uint4 fetch(ImageHeader header, Planes planes, uint index, uint element) {
  uint offset = offset_of(index, element);
  if (element == kWideElement) return uint4(planes.Load2(offset), planes.Load2(offset + header.plane_size));
  uint4 texel = uint4(planes.Load(offset), 0, 0, header.one);
  if (element == kFloatElement && header.is_packed) return asuint(bytes_of(texel.x) * (1.0 / 255));
  if (header.channels > 1) texel.y = planes.Load(offset + header.plane_size);
  if (header.channels > 2) texel.z = planes.Load(offset + 2 * header.plane_size);
  if (header.channels > 3) texel.w = planes.Load(offset + 3 * header.plane_size);
  return texel;
}

// The format's missing channels have their defaults even where there is no texel.
uint4 with_defaults(ImageHeader header, uint4 texel) {
  return select(uint4(0, 1, 2, 3) < header.channels, texel, uint4(0, 0, 0, header.one));
}

template <typename Planes>
uint4 load_from(ByteAddressBuffer image, Planes planes, uint3 position, uint layer, uint mip, uint sample_number, uint element) {
  ImageHeader header = image.Load<ImageHeader>(0);
  element = element_in(header, element);
  uint index;
  if (find_texel(image, position, layer, mip, sample_number, index)) return fetch(header, planes, index, element);
  return element == kWideElement ? 0 : with_defaults(header, 0);
}

uint4 load_texel(ByteAddressBuffer image, uint3 position, uint layer, uint mip, uint sample_number, uint element) {
  return load_from(image, image, position, layer, mip, sample_number, element);
}

uint4 load_writable_texel(ByteAddressBuffer image, uint3 position, uint layer, uint mip, uint sample_number, uint element,
                          RWByteAddressBuffer planes) {
  return load_from(image, planes, position, layer, mip, sample_number, element);
}

uint texel_offset(ByteAddressBuffer image, uint3 position, uint layer, uint mip, uint sample_number, uint element) {
  uint index;
  return find_texel(image, position, layer, mip, sample_number, index) ? offset_of(index, element) : kOutside;
}

// The nearest texel that a format of fewer than 32 bits a channel can hold.
uint4 narrow(ImageHeader header, uint4 texel, uint element) {
  uint4 limits = (uint4)header.limits;
  if (element == kIntegerElement) {
    return header.encoding == Encoding::UInt ? min(texel, limits) : asuint(clamp(asint(texel), asint(~limits), asint(limits)));
  }
  float4 value = asfloat(texel);
  if (header.encoding == Encoding::Float) {
    bool has_sign = limits.x > 0x7fff;
    return asuint(f16tof32(f32tof16(select(and(value < 0, !has_sign), 0, value)) & limits));
  }
  value = header.encoding == Encoding::Snorm ? saturate(value) - saturate(-value) : saturate(value);
  if (header.encoding == Encoding::Srgb) return asuint(value);
  float4 steps = round(value * limits);
  if (!header.is_packed) return asuint(steps / limits);
  uint4 bytes = (int4)steps << uint4(0, 8, 16, 24);
  return uint4(bytes.x | bytes.y | bytes.z | bytes.w | (header.channels < 4 ? 0xff000000 : 0), 0, 0, 0);
}

void store_texel(ByteAddressBuffer image, uint3 position, uint layer, uint mip, uint sample_number, uint element,
                 RWByteAddressBuffer planes, uint4 texel) {
  ImageHeader header = image.Load<ImageHeader>(0);
  uint index;
  if (!find_texel(image, position, layer, mip, sample_number, index)) return;
  element = element_in(header, element);
  uint offset = offset_of(index, element);
  if (element == kWideElement) {
    planes.Store2(offset, texel.xy);
    planes.Store2(offset + header.plane_size, texel.zw);
    return;
  }
  if (header.limits[0] != 0) texel = narrow(header, texel, element);
  planes.Store(offset, texel.x);
  if (header.is_packed || header.channels < 2) return;
  planes.Store(offset + header.plane_size, texel.y);
  if (header.channels > 2) planes.Store(offset + 2 * header.plane_size, texel.z);
  if (header.channels > 3) planes.Store(offset + 3 * header.plane_size, texel.w);
}

// The extents, then the layers.
uint4 image_size(ByteAddressBuffer image, uint mip, bool is_cube) {
  ImageHeader header = image.Load<ImageHeader>(0);
  return mip < header.mips ? uint4(mip_extents(header, mip), header.layers / (is_cube ? 6 : 1)) : 0;
}

uint mip_count(ByteAddressBuffer image) { return image.Load<ImageHeader>(0).mips; }
uint sample_count(ByteAddressBuffer image) { return image.Load<ImageHeader>(0).samples; }

float2 sample_position(ByteAddressBuffer image, uint sample_number) {
  return sample_number < kMostSamples ? image.Load<float2>(kTablesOffset + 4 * kMostMips + 8 * sample_number) : 0;
}
