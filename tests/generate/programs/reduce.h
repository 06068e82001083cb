#pragma once

#include <functional>

#include "tests/generate/programs/program.h"

namespace sheen::generate {

// Makes each change that the fragments' roles allow and after which the program `still_fails`, until none is left.
// The test must say no to a program that does not compile, unless that was the failure.
Program reduce(Program program, const std::function<bool(const Program&)>& still_fails);

}  // namespace sheen::generate
