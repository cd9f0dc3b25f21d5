// What the chapters of collectives share: the form that was called, and the arguments.
#pragma once

#include "api/collective_call.hpp"
#include "api/communicators.hpp"
#include "api/datatype_object.hpp"
#include "api/objects/run_collective.hpp"
#include "api/requests.hpp"

namespace plait::api {

struct Invocation {
  // The count and the datatype are for observers.
  Call call(Count count = 0, MPI_Datatype datatype = MPI_DATATYPE_NULL, int root = MPI_UNDEFINED) const {
    return {function, comm, root, MPI_UNDEFINED, count, datatype};
  }
  const Comm& core() const { return *communicator_of(comm).core; }

  template <class Function, class... Arguments>
  void launch(Function collective, const Arguments&... arguments) const {
    if (form != coll::Form::blocking) check_request_and_info();
    Request* started = api::launch(form, communicator_of(comm), collective, arguments...);
    if (started != nullptr) *request = request_handle(*started);
  }
  void check_request_and_info() const;

  const char* function;
  MPI_Comm comm;
  coll::Form form = coll::Form::blocking;
  MPI_Request* request = nullptr;
  MPI_Info info = MPI_INFO_NULL;
};

// This rank's part in a collective with a root.
struct Role {
  Role(const Comm& comm, int given_root);

  int root;            // in the terms of the collectives
  bool is_root;        // holds the blocks of all
  bool has_own_block;  // is one of those whom the root serves
  bool may_be_in_place() const { return is_root && has_own_block; }
};

// An array of int, MPI_Count or MPI_Aint.
class Integers {
 public:
  Integers() = default;
  template <class Integer>
  Integers(const Integer* numbers) : numbers_(numbers), is_wide_(sizeof(Integer) == sizeof(Count)) {}

  bool is_null() const { return numbers_ == nullptr; }
  Count operator[](std::size_t index) const;

 private:
  const void* numbers_ = nullptr;
  bool is_wide_ = false;
};

// The arguments that describe the data on one side of a collective, unchecked. They are checked only when
// they are converted, since many mean nothing on some ranks.
class Side {
 public:
  struct Names;
  static const Names send;
  static const Names receive;

  Side(const Names& names, const void* address, Count count, MPI_Datatype datatype)
      : names_(names), address_(address), count_(count), datatype_(datatype) {}
  // The v forms, with displacements in items.
  Side(const Names& names, const void* address, Integers counts, Integers displacements,
       MPI_Datatype datatype)
      : names_(names),
        address_(address),
        datatype_(datatype),
        counts_(counts),
        displacements_(displacements),
        shape_(Shape::varying) {}
  // The w forms, with displacements in bytes.
  Side(const Names& names, const void* address, Integers counts, Integers displacements,
       const MPI_Datatype* datatypes)
      : names_(names),
        address_(address),
        counts_(counts),
        displacements_(displacements),
        datatypes_(datatypes),
        shape_(Shape::typed) {}

  bool is_uniform() const { return shape_ == Shape::uniform; }
  Count count() const { return count_; }
  MPI_Datatype datatype() const { return datatype_; }
  // For observers: with MPI_IN_PLACE, the count and the datatype may be anything.
  bool is_mpi_in_place() const { return address_ == MPI_IN_PLACE; }

  Buffer buffer() const;
  coll::OwnBlock own_block(bool may_be_in_place) const;
  coll::Blocks blocks(std::size_t peers, bool may_be_in_place = false) const;

 private:
  enum class Shape : std::uint8_t { uniform, varying, typed };

  Buffer listed_block(std::size_t peer) const;

  const Names& names_;
  const void* address_;
  Count count_ = 0;
  MPI_Datatype datatype_ = MPI_DATATYPE_NULL;
  Integers counts_;
  Integers displacements_;
  const MPI_Datatype* datatypes_ = nullptr;
  Shape shape_ = Shape::uniform;
};

// Whether the address is MPI_IN_PLACE. Throws if it is and may not be.
bool is_in_place(const void* address, bool may_be, const char* argument);

}  // namespace plait::api
