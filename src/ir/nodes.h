// What a work graph knows of a node shader: how it is launched, and the records that it takes and gives.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sheen::ir {

// Numbered as in DXIL.
enum class Launch : uint8_t { None, Broadcasting, Coalescing, Thread };
inline constexpr std::string_view kLaunchNames[] = {"none", "broadcasting", "coalescing", "thread"};

// Which threads share a record. Numbered as in DXIL.
enum class RecordScope : uint8_t { None, Thread, Group, Dispatch };

struct NodeSettings {
  Launch launch = Launch::None;
  bool is_program_entry = false;
  std::string_view name;
  uint32_t index = 0;
  std::string_view shared_input;  // The node whose input records this one gets too.
  uint32_t shared_input_index = 0;
  std::optional<uint32_t> root_table_index;
  uint32_t max_recursion = 0;
  std::array<uint32_t, 3> grid{};  // A broadcasting node has one of these two.
  std::array<uint32_t, 3> max_grid{};
};

// A node's input, or one of its outputs.
struct NodePort {
  static constexpr uint32_t kUnbounded = UINT32_MAX;

  bool is_output = false;
  bool is_array = false;
  bool is_empty = false;  // Its records are only counted.
  bool is_writable = false;
  bool is_coherent = false;
  bool is_sparse = false;
  bool tracks_sharing = false;
  RecordScope scope = RecordScope::None;  // Of an input that is not empty.
  uint32_t max_records = 0;
  uint32_t array_size = 0;
  std::optional<uint32_t> shares_limit_with;  // Another output, by its place among the node's outputs.
  std::string_view node;                      // Where an output goes.
  uint32_t node_index = 0;
};

}  // namespace sheen::ir
