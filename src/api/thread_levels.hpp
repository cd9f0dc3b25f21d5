#pragma once

#include <utility>

#include "api/handles.hpp"

namespace plait::api {

inline constexpr std::pair<int, const char*> thread_levels[] = {
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"}};

inline const char* name_of_thread_level(int level) {
  for (const auto& [known, name] : thread_levels) {
    if (known == level) return name;
  }
  fail(ErrorClass::arg, "required is {}, which is not one of the MPI_THREAD_ levels", level);
}

}  // namespace plait::api
