// The wrappers of the MPI functions that take a file.
#pragma once

#include "api/call_waiting.hpp"
#include "api/objects/file.hpp"
#include "api/objects/world.hpp"

namespace plait::api {

inline FileObject& file_of(MPI_File fh) {
  auto& file = object<FileObject>(fh, "fh");
  if (!file.core) refuse_handle(Kind::file, "fh", false);
  return file;
}

// As engine_call, with the error handler of a file, or of MPI_FILE_NULL.
inline int call_under_handler_of(MPI_File fh, const Call& call, FunctionRef<void> body) {
  try {
    const EngineAccess access(call);
    body();
    return MPI_SUCCESS;
  } catch (...) {
    return handle_file_exception(call.function, fh);
  }
}

// Files return their errors, and many programs never look. So the first refusal with each of these
// consequences for their data is printed. For use in a catch block, inside a Guard.
[[gnu::cold]] void warn_of_refusal(const char* function, MPI_File fh, const char* consequence);

// One call on one open file.
class FileCall {
 public:
  FileCall(const char* function, MPI_File fh) : object(file_of(fh)), file(*object.core), waiting(function) {}

  // For the functions of io/management.hpp: the collective ones, and the others.
  template <class... Parameters>
  void together(coll::Collectives::Function<io::File*, Parameters...> function,
                std::type_identity_t<Parameters>... arguments) {
    on(*file.comm).run(function, &file, arguments...);
  }
  template <class... Parameters>
  void alone(coll::Collectives::Function<io::File*, Parameters...> function,
             std::type_identity_t<Parameters>... arguments) {
    on(process.world->communicators.self()).run(function, &file, arguments...);
  }

  // Runs what comes before a collective. If that throws, the other ranks' calls fail too, and do not wait.
  template <class Step>
  auto prepare_collective(coll::Form form, const Step& step) {
    try {
      return step();
    } catch (...) {
      process.world->collectives.decline(*file.comm, form, Fault::of_current_exception());
      throw;
    }
  }

  FileObject& object;
  io::File& file;
  CallWaiting waiting;

 private:
  coll::BlockingCollectives on(Comm& comm) {
    return {process.world->collectives, waiting, comm, coll::OnFailure::carry_on};
  }
};

template <class Body>
int file_call(const char* function, MPI_File fh, const Body& body) {
  return call_under_handler_of(fh, {function}, [&] {
    FileCall call(function, fh);
    body(call);
  });
}

}  // namespace plait::api
