#pragma once

#include <mpi.h>
#include <unistd.h>

#include <fstream>
#include <string>
#include <utility>

// The files through which a script steers and watches a traffic program. Each rank writes its process id to
// `pid.RANK`, and rank 0 adds a byte to `rounds` after each round. The program runs until `stop` exists.
class Steering {
 public:
  explicit Steering(std::string folder) : folder_(std::move(folder)) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    std::ofstream(folder_ + "/pid." + std::to_string(rank_)) << getpid() << '\n';
  }

  bool has(const std::string& file) const { return access((folder_ + "/" + file).c_str(), F_OK) == 0; }
  void announce(const std::string& file) const { const std::ofstream made(folder_ + "/" + file); }

  // Collective. Returns whether all ranks are to stop.
  bool end_round(MPI_Comm comm, bool is_last = false) const {
    int stops = is_last || has("stop") ? 1 : 0;
    MPI_Bcast(&stops, 1, MPI_INT, 0, comm);
    if (rank_ == 0) std::ofstream(folder_ + "/rounds", std::ios::app) << '.';
    return stops != 0;
  }

 private:
  std::string folder_;
  int rank_ = 0;
};
