// The same algorithms in ISPC. Each function does the work of the groups from `first` up to `end`.
#define KERNEL(name)                                                                                  \
  export void name(uniform const float input[], uniform const uint32 data[], uniform float output[], \
                   uniform int first, uniform int end)

KERNEL(streaming) {
  foreach (id = first * 256 ... end * 256) {
    output[id] = 2 * input[id] + input[id + 1];
  }
}

KERNEL(divergent) {
  foreach (id = first * 256 ... end * 256) {
    float cx = (id & 1023) * (3.0f / 1024) - 2;
    float cy = (id >> 10) * (3.0f / 1024) - 1.5f;
    float x = cx;
    float y = cy;
    int steps = 0;
    for (; steps < 128 && x * x + y * y <= 4; ++steps) {
      float next_x = x * x - y * y + cx;
      float next_y = 2 * x * y + cy;
      unmasked {
        x = next_x;
        y = next_y;
      }
    }
    output[id] = steps + input[id];
  }
}

KERNEL(transcendental) {
  foreach (id = first * 256 ... end * 256) {
    float x = input[id];
    output[id] = exp(-x) * sin(20 * x) + log(1 + x) * cos(7 * x) + pow(x + 0.5f, 2.4f) + sqrt(x);
  }
}

KERNEL(reduction) {
  uniform float partial[256];
  for (uniform int group = first; group < end; ++group) {
    foreach (index = 0 ... 256) {
      partial[index] = input[group * 256 + index];
    }
    for (uniform int distance = 128; distance != 0; distance /= 2) {
      foreach (index = 0 ... distance) {
        partial[index] += partial[index + distance];
      }
    }
    output[group] = partial[0];
  }
}

KERNEL(scan) {
  for (uniform int group = first; group < end; ++group) {
    uniform float total = 0;
    foreach (id = group * 256 ... group * 256 + 256) {
      float sum = exclusive_scan_add(input[id]) + input[id] + total;
      output[id] = sum;
      total = extract(sum, programCount - 1);
    }
  }
}

KERNEL(histogram) {
  uniform int bins[256];
  for (uniform int group = first; group < end; ++group) {
    foreach (index = 0 ... 256) {
      bins[index] = 0;
    }
    foreach (index = 0 ... 256) {
      atomic_add_local(&bins[(int)(input[group * 256 + index] * 256)], 1);
    }
    foreach (index = 0 ... 256) {
      output[group * 256 + index] = bins[index];
    }
  }
}

// ISPC has no textures, so this filter is written for the one format, size and address mode.
static inline float<4> texel(uniform const uint32 picture[], int x, int y) {
  int bytes = picture[(y & 511) * 512 + (x & 511)];
  float<4> channels = {bytes & 255, bytes >> 8 & 255, bytes >> 16 & 255, bytes >> 24 & 255};
  return channels;
}

KERNEL(texture) {
  foreach (id = first * 256 ... end * 256) {
    float x = 0.75f * (id & 1023) - 0.375f * (id >> 10) - 0.5f;
    float y = 0.375f * (id & 1023) + 0.75f * (id >> 10) - 0.5f;
    int left = floor(x);
    int top = floor(y);
    float across = x - left;
    float<4> upper = texel(data, left, top) * (1 - across) + texel(data, left + 1, top) * across;
    float<4> lower = texel(data, left, top + 1) * (1 - across) + texel(data, left + 1, top + 1) * across;
    float<4> colour = (upper + (lower - upper) * (y - top)) * (1.0f / 255);
    output[id] = 0.25f * colour.x + 0.5f * colour.y + 0.125f * (colour.z + colour.w);
  }
}

// Nor has it ray queries. This walks the same tree (src/kernel/library/layout.h), knowing that there is one instance,
// which is not transformed and holds only opaque triangles.
typedef float<3> Vector;

static inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vector cross(Vector a, Vector b) {
  Vector product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  return product;
}
static inline Vector point_at(uniform const uint32 scene[], int at) {
  Vector point = {floatbits(scene[at]), floatbits(scene[at + 1]), floatbits(scene[at + 2])};
  return point;
}

static inline bool reaches(uniform const uint32 scene[], int at, Vector scale, Vector bias, float& entry) {
  float exit = 1;
  entry = 0;
  for (uniform int axis = 0; axis < 3; ++axis) {
    uint32 bounds = scene[at + axis];
    float low = (int)(bounds & 0xffff) * scale[axis] + bias[axis];
    float high = (int)(bounds >> 16) * scale[axis] + bias[axis];
    entry = max(entry, min(low, high));
    exit = min(exit, max(low, high));
  }
  return entry <= exit;
}

static inline bool hits(uniform const uint32 scene[], int at, Vector origin, Vector direction) {
  Vector corner = point_at(scene, at);
  Vector first = point_at(scene, at + 3) - corner;
  Vector second = point_at(scene, at + 6) - corner;
  Vector p = cross(direction, second);
  Vector q = cross(origin - corner, first);
  float scale = 1 / dot(first, p);
  float u = dot(origin - corner, p) * scale;
  float v = dot(direction, q) * scale;
  float t = dot(second, q) * scale;
  return (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (t < 1);
}

KERNEL(occlusion) {
  uniform const uint32* uniform tree = data + data[4] / 8 * 2 + 24;
  foreach (id = first * 256 ... end * 256) {
    Vector origin = {((id & 255) + 0.5f) / 256, 0.03f, ((id >> 8) + 0.5f) / 256};
    Vector direction = {input[3 * id] - 0.5f, 0.25f * input[3 * id + 1], input[3 * id + 2] - 0.5f};
    Vector scale = 1 / (direction * floatbits(tree[3]));
    Vector bias = (point_at(tree, 0) - origin) * floatbits(tree[3]) * scale;
    int stack[48];
    int depth = 0;
    int next = tree[4];
    bool is_hit = false;
    while (next != 0) {
      int at = next >> 3 << 1;
      bool is_node = (next & 7) == 1;
      next = 0;
      if (is_node) {
        float left_entry, right_entry;
        bool left = reaches(data, at, scale, bias, left_entry);
        bool right = reaches(data, at + 3, scale, bias, right_entry);
        int nearer = right & (!left | (right_entry < left_entry)) ? 1 : 0;
        if (left | right) next = data[at + 6 + nearer];
        if (left & right) stack[depth++] = data[at + 7 - nearer];
      } else if (hits(data, at, origin, direction)) {
        is_hit = true;
        break;
      }
      if ((next == 0) & (depth != 0)) next = stack[--depth];
    }
    output[id] = is_hit ? 1 : 0;
  }
}
