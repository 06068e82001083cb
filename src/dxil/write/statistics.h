// The counts of `dx.counters`, which reflection reports.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "dxil/bitcode/module.h"

namespace sheen::dxil {

inline constexpr std::string_view kStatisticNames[] = {"array_local_bytes",
                                                       "array_local_ldst",
                                                       "array_static_bytes",
                                                       "array_static_ldst",
                                                       "array_tgsm_bytes",
                                                       "array_tgsm_ldst",
                                                       "atomic",
                                                       "barrier",
                                                       "branches",
                                                       "floats",
                                                       "gs_cut",
                                                       "gs_emit",
                                                       "insts",
                                                       "ints",
                                                       "sig_ld",
                                                       "sig_st",
                                                       "tex_bias",
                                                       "tex_cmp",
                                                       "tex_grad",
                                                       "tex_load",
                                                       "tex_norm",
                                                       "tex_store",
                                                       "uints"};

using Statistics = std::array<uint32_t, std::size(kStatisticNames)>;

Statistics count_instructions(const bitcode::Module& program);

}  // namespace sheen::dxil
