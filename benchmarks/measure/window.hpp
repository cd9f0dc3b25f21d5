#pragma once

#include <cstdlib>
#include <memory>
#include <span>

#include "benchmarks/measure/test.hpp"

namespace plait::bench {

// An MPI window of zeroed bytes on each rank of a team. Throws UnfitSize if the library cannot make it.
class Window {
 public:
  enum class Memory { allocated, created };  // by MPI_Win_allocate, or by malloc for MPI_Win_create
  // With `single_locks` the user locks and unlocks. The other epochs are open for the window's life.
  enum class Epochs { lock_all, single_locks, fences };

  Window(const Team& team, std::size_t bytes, Memory memory, Epochs epochs);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  MPI_Win handle() const { return handle_; }

  // Lends this rank's own part to `use`, for loads and stores. No other rank may act on it meanwhile.
  void visit(const std::function<void(std::span<std::byte>)>& use) const;

 private:
  struct Release {
    void operator()(void* memory) const { std::free(memory); }
  };

  int make(Memory memory);

  Team team_;
  Epochs epochs_;
  std::size_t bytes_;
  std::unique_ptr<void, Release> own_memory_;
  void* base_ = nullptr;
  MPI_Win handle_ = MPI_WIN_NULL;
};

}  // namespace plait::bench
