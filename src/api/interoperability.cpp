// Handles as integers, and what the library tells of its binary interface.
#include <cstring>
#include <mutex>

#include "api/communicators.hpp"
#include "api/entry.hpp"
#include "api/objects/failure.hpp"

namespace plait::api {
namespace {

// What a Fortran binding has registered. Each part can be set once.
struct FortranProperties {
  std::mutex mutex;
  std::optional<InfoEntries> info;
  std::vector<std::pair<std::string, std::string>> booleans;  // the bytes of true and false, for each size
};

FortranProperties& fortran_properties() {
  static auto* const properties = new FortranProperties;  // outlives the program's exit handlers
  return *properties;
}

const std::pair<std::string, std::string>* booleans_of_size(int size) {
  for (const auto& pair : fortran_properties().booleans) {
    if (pair.first.size() == std::size_t(size)) return &pair;
  }
  return nullptr;
}

std::span<char> logical_at(void* address, int size, const char* argument) {
  if (size <= 0) fail(ErrorClass::arg, "logical_size is {}, but it must be positive", size);
  return array_of(static_cast<char*>(address), size, argument);
}

// In every interface, both forms of a Fortran status have the bytes of a C one.
int copy_status(const char* function, const void* from, void* to) {
  return anytime_call(function, [&] {
    required(static_cast<MPI_Status*>(to), "the status to write") =
        required(static_cast<const MPI_Status*>(from), "the status to read");
  });
}

}  // namespace

// `argument` is the table's name for the handle, and for the integer.
#define PLAIT_CONVERSIONS(name, Handle, argument, kind)                                 \
  PLAIT_API(name##_toint) { return abi::integer_of<Kind::kind>(argument); }             \
  PLAIT_API(name##_c2f) { return abi::integer_of<Kind::kind>(argument); }               \
  PLAIT_API(name##_fromint) { return abi::from_integer<Kind::kind, Handle>(argument); } \
  PLAIT_API(name##_f2c) { return abi::from_integer<Kind::kind, Handle>(argument); }

PLAIT_CONVERSIONS(Comm, MPI_Comm, comm, comm)
PLAIT_CONVERSIONS(Errhandler, MPI_Errhandler, errhandler, errhandler)
PLAIT_CONVERSIONS(File, MPI_File, file, file)
PLAIT_CONVERSIONS(Group, MPI_Group, group, group)
PLAIT_CONVERSIONS(Info, MPI_Info, info, info)
PLAIT_CONVERSIONS(Message, MPI_Message, message, message)
PLAIT_CONVERSIONS(Op, MPI_Op, op, op)
PLAIT_CONVERSIONS(Request, MPI_Request, request, request)
PLAIT_CONVERSIONS(Session, MPI_Session, session, session)
PLAIT_CONVERSIONS(Type, MPI_Datatype, datatype, datatype)
PLAIT_CONVERSIONS(Win, MPI_Win, win, window)

PLAIT_API(Status_c2f) { return copy_status(function, c_status, f_status); }
PLAIT_API(Status_f2c) { return copy_status(function, f_status, c_status); }
PLAIT_API(Status_c2f08) { return copy_status(function, c_status, f08_status); }
PLAIT_API(Status_f082c) { return copy_status(function, f08_status, c_status); }
PLAIT_API(Status_f2f08) { return copy_status(function, f_status, f08_status); }
PLAIT_API(Status_f082f) { return copy_status(function, f08_status, f_status); }

PLAIT_API(Abi_get_version) {
  return anytime_call(function, [&] {
    required(abi_major, "abi_major") = abi::version;
    required(abi_minor, "abi_minor") = abi::subversion;
  });
}

PLAIT_API(Abi_get_info) {
  return anytime_call(function, [&] {
    required(info, "info") = hand_out_info({{"mpi_aint_size", std::to_string(sizeof(MPI_Aint))},
                                            {"mpi_count_size", std::to_string(sizeof(MPI_Count))},
                                            {"mpi_offset_size", std::to_string(sizeof(MPI_Offset))}});
  });
}

PLAIT_API(Abi_set_fortran_info) {
  return anytime_call(function, [&] {
    FortranProperties& fortran = fortran_properties();
    const std::lock_guard lock(fortran.mutex);
    if (fortran.info) throw Failure{abi::abi_class, "the Fortran properties are set already"};
    fortran.info = object<Info>(info, "info").entries();
  });
}

PLAIT_API(Abi_get_fortran_info) {
  return anytime_call(function, [&] {
    FortranProperties& fortran = fortran_properties();
    const std::lock_guard lock(fortran.mutex);
    required(info, "info") = fortran.info ? hand_out_info(*fortran.info) : MPI_INFO_NULL;
  });
}

PLAIT_API(Abi_set_fortran_booleans) {
  return anytime_call(function, [&] {
    const std::span yes = logical_at(logical_true, logical_size, "logical_true");
    const std::span no = logical_at(logical_false, logical_size, "logical_false");
    const std::lock_guard lock(fortran_properties().mutex);
    if (booleans_of_size(logical_size) != nullptr)
      throw Failure{abi::abi_class, "the Fortran booleans are set already"};
    fortran_properties().booleans.emplace_back(std::string(yes.begin(), yes.end()),
                                               std::string(no.begin(), no.end()));
  });
}

PLAIT_API(Abi_get_fortran_booleans) {
  return anytime_call(function, [&] {
    const std::lock_guard lock(fortran_properties().mutex);
    const auto* booleans = booleans_of_size(logical_size);
    required(is_set, "is_set") = booleans != nullptr;
    if (booleans == nullptr) return;
    booleans->first.copy(logical_at(logical_true, logical_size, "logical_true").data(), logical_size);
    booleans->second.copy(logical_at(logical_false, logical_size, "logical_false").data(), logical_size);
  });
}

}  // namespace plait::api
