// Tells the Fortran library which arguments describe each buffer of a function. See ../fortran/call_plan.hpp.
#pragma once

#include "api/generator/table.hpp"

namespace plait::generator {

// The designated initializers of a CallPlan, from `function` to `buffers`.
std::string call_plan(const Function& form);

}  // namespace plait::generator
