// The types of a generated program, and the values that each may hold.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/flags.h"
#include "tests/generate/programs/random.h"

namespace sheen::generate {

enum class Scalar : uint8_t { Bool, U16, U32, U64, I16, I32, I64, F16, F32, F64 };
using Scalars = Flags<Scalar>;

inline constexpr Scalars kUnsigned{Scalar::U16, Scalar::U32, Scalar::U64};
inline constexpr Scalars kSigned{Scalar::I16, Scalar::I32, Scalar::I64};
inline constexpr Scalars kFloats{Scalar::F16, Scalar::F32, Scalar::F64};
inline constexpr Scalars kIntegers = kUnsigned | kSigned;

// A signed integer or a float is a multiple of 2^-fraction, and at most 2^whole in size. While a result's range is
// within its type's capacity, no integer overflows and no float is rounded, however a compiler orders the arithmetic.
struct Range {
  uint32_t whole = 0;
  uint32_t fraction = 0;

  bool is_within(Range other) const { return whole <= other.whole && fraction <= other.fraction; }
};

struct ScalarInfo {
  std::string_view name;
  uint32_t bytes;
  Range stored;       // Of whatever is in a variable or a buffer.
  Range small;        // Leaves room for a sum of products.
  uint32_t capacity;  // For `whole + fraction`. Zero if no range is kept.
};
const ScalarInfo& info(Scalar scalar);

// The bits of a value that may be stored. Edge values are likely.
uint64_t some_bits(Scalar scalar, Random& random);
std::string literal_text(Scalar scalar, uint64_t bits);

enum class Shape : uint8_t { Scalar, Vector, Matrix, Array, Struct };

struct Type;

struct Field {
  std::string name;  // None for a base.
  const Type* type = nullptr;
  bool is_row_major = false;
  uint32_t bit_width = 0;
  bool shares_unit = false;  // With the bit-field before it.
};

struct Type {
  std::string name;  // As in a cast.
  Shape shape = Shape::Scalar;
  Scalar scalar = Scalar::U32;
  uint32_t rows = 1;
  uint32_t count = 1;  // Of components, columns or elements.
  const Type* element = nullptr;
  std::vector<Field> fields;
  bool has_bit_fields = false;
  bool has_spare_bits = false;  // Which no assignment defines.
  bool has_mixed_bits = false;  // Signed and unsigned, which share a unit in DXIL but not in SPIR-V.

  bool is_numeric() const { return shape <= Shape::Matrix; }
  // Whether it, or any part of it, passes the test.
  bool contains(const std::function<bool(const Type&)>& test) const;
  // In the order of an initialiser list.
  std::vector<Scalar> leaves() const;
  std::string declare(std::string_view variable) const;
};

// Keeps one type of each name.
class Types {
 public:
  const Type* scalar(Scalar scalar) { return numeric(scalar, Shape::Scalar, 1, 1); }
  const Type* vector(Scalar scalar, uint32_t count) { return numeric(scalar, Shape::Vector, 1, count); }
  const Type* matrix(Scalar scalar, uint32_t rows, uint32_t columns) {
    return numeric(scalar, Shape::Matrix, rows, columns);
  }
  // A scalar, if `count` is one.
  const Type* line(Scalar of, uint32_t count) { return count == 1 ? scalar(of) : vector(of, count); }
  const Type* with_scalar(const Type* type, Scalar scalar) {
    return numeric(scalar, type->shape, type->rows, type->count);
  }
  const Type* array(const Type* element, uint32_t count);
  const Type* intern(Type type);

 private:
  const Type* numeric(Scalar scalar, Shape shape, uint32_t rows, uint32_t count);

  std::deque<Type> types_;
};

}  // namespace sheen::generate
