// RUN: -T lib_6_3 -default-linkage external -Fo out
// Only `scaled` is exported. `this` comes before a result that needs memory.
class Gain {
  float level;
  float own() { return level; }
  Gain scaled(const float by[1]);
  float operator[](int band);
};

template <typename T> const T elsewhere(T value);

Gain Gain::scaled(const float by[1]) {
  Gain result = {elsewhere(own()) * by[0] + this[2]};
  return result;
}
