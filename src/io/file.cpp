#include "io/file.hpp"

namespace plait::io {

File::File(FileServices& of_services, std::string_view name, const Mode& in_mode, const Hints& with_hints)
    : services(of_services), mode(in_mode), hints(with_hints), stored(services.calls, name, services.host()) {
  if (services.engine.job().settings().profile) usage = &services.usage[stored.path()];
}

File::~File() {
  if (comm && is_keeper()) services.keeper.end_keeping(*comm);
}

void File::check_is_writable() const {
  if (!mode.writes)
    fail(ErrorClass::read_only, "'{}' cannot be written, since it was opened with MPI_MODE_RDONLY",
         stored.path());
}

void File::check_is_not_sequential() const {
  if (!mode.is_sequential) return;
  fail(ErrorClass::unsupported_operation,
       "'{}' was opened with MPI_MODE_SEQUENTIAL, so only the calls with a shared pointer work on it",
       stored.path());
}

void File::set_view(const View& next) {
  view = next;
  view_number = views_asked_for;
  position = 0;
}

void File::note_loss(const Fault& fault, bool is_printed) noexcept {
  if (loss) return;
  loss = fault;
  if (!is_printed) return;
  unless_out_of_memory([&] {
    const bool names_file = fault.message().find(stored.path()) != std::string_view::npos;
    services.engine.job().warn_for_all(
        "loss in " + stored.path(),
        fmt::format("data{} was lost: {}", names_file ? "" : " for '" + stored.path() + "'",
                    fault.message()));
  });
}

}  // namespace plait::io
