// The bytes behind a texture's, sampler's or scene's descriptor. This file is both C++ and HLSL.
#pragma once

#ifndef __HLSL_VERSION
#include <cstdint>

namespace sheen::kernel::library {
#endif

// Images: textures and typed buffers.

static const uint32_t kMostMips = 16;
static const uint32_t kMostSamples = 16;

enum class Encoding : uint32_t { Float, UInt, SInt, Unorm, Snorm, Srgb };

// Texels are held as a shader sees them, one plane for each channel, so that a kernel decodes nothing and neighbours
// are one vector. The exception is 8-bit UNORM, whose four bytes share one plane and so cost one gather.
struct ImageHeader {
  uint32_t extents[3];
  uint32_t layers;  // Six for each cube.
  uint32_t mips;
  uint32_t samples;
  uint32_t apron;  // A cube's faces are ringed by their neighbours' texels, and then this is one.
  uint32_t channels;
  uint32_t is_packed;
  uint32_t is_wide;     // Whether a channel has 64 bits.
  uint32_t plane_size;  // In bytes.
  uint32_t one;         // The bits of a missing alpha.
  Encoding encoding;
  // What a store keeps of each channel: the largest integer, or a mask of a half's bits. Zero keeps everything.
  uint32_t limits[4];
};

struct ImageTables {
  uint32_t first_texels[kMostMips];
  float sample_positions[kMostSamples][2];
};

static const uint32_t kTablesOffset = 68;
static const uint32_t kPlanesOffset = 320;

// Samplers.

enum class Filter : uint32_t { Point, Linear };
enum class Address : uint32_t { Clamp, Border, MirrorOnce, Wrap, Mirror };
enum class Reduction : uint32_t { Mean, Least, Greatest };  // Of the texels that a filter touches.
// A set of outcomes, with the reference on the left.
enum class Comparison : uint32_t { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always };

struct Sampler {
  Filter min_filter;
  Filter mag_filter;
  Filter mip_filter;
  Address address[3];
  Comparison comparison;
  float lod_bias;
  float min_lod;
  float max_lod;
  float border[4];
  Reduction reduction;
};

// Scenes. One starts with the Tree of its instances.

static const uint32_t kDeepestTree = 48;

// A link is a record's offset, with one of these in its low bits. Zero leads nowhere.
static const uint32_t kLinkKindBits = 7;
static const uint32_t kNodeLink = 1;
static const uint32_t kTriangleLink = 2;
static const uint32_t kBoxLink = 3;
static const uint32_t kInstanceLink = 4;
static const uint32_t kWorldLink = 5;  // Only on a stack: back to the tree of instances.

// Its nodes' bounds are on a grid of 16-bit coordinates, which halves the gathers of a step.
struct Tree {
  float grid_origin[3];
  float cells_per_unit;
  uint32_t root;
};

struct Node {
  uint32_t bounds[2][3];  // For each child and axis: the low bound, then the high.
  uint32_t children[2];
};

struct Primitive {
  float points[3][3];  // A triangle's corners, or a box's low and high corner.
  uint32_t is_opaque;
  uint32_t geometry_index;
  uint32_t primitive_index;
};

// D3D12_RAYTRACING_INSTANCE_FLAGS.
static const uint32_t kInstanceCullDisable = 1;
static const uint32_t kInstanceCounterclockwise = 2;
static const uint32_t kInstanceForceOpaque = 4;
static const uint32_t kInstanceForceNonOpaque = 8;

struct PlacedTree {
  float world_to_object[3][4];
  float object_to_world[3][4];
  Tree tree;
  uint32_t mask;
  uint32_t flags;
  uint32_t index;
  uint32_t id;
  uint32_t hit_group_contribution;
};

#ifndef __HLSL_VERSION
}  // namespace sheen::kernel::library
#endif
