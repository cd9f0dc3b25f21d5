#pragma once

#include "io/access.hpp"
#include "io/management.hpp"
#include "io/opening.hpp"
#include "tests/io_model/sim_disk.hpp"
#include "tests/rma/sim_program.hpp"

namespace plait::io {

// The file of a SimDisk, as one rank of a SimJob has it open.
class SimFile {
 public:
  static constexpr Mode read_and_write{.reads = true, .writes = true, .creates = true};

  SimFile(rma::SimProcess& process, SimDisk& disk, const Mode& mode = read_and_write)
      : process_(process),
        services_(process.engine, disk),
        file_(std::make_shared<File>(services_, "results", mode, Hints{})) {
    process.collectives_on(process.communicators().world()).run(open, file_.get());
  }

  File* operator->() const { return file_.get(); }

  template <class... Parameters>
  void run(coll::Collectives::Function<File*, Parameters...> function,
           std::type_identity_t<Parameters>... arguments) {
    process_.collectives_on(*file_->comm).run(function, file_.get(), arguments...);
  }

  void sync_alone() { process_.collectives_on(process_.communicators().self()).run(sync, file_.get()); }

  // Returns the bytes moved.
  Count access(const AccessForm& form, Count offset, const Buffer& memory, bool blocks = true,
               std::optional<Conversion> conversion = {}) {
    auto collectives =
        process_.collectives_on(form.is_collective ? *file_->comm : process_.communicators().self());
    std::shared_ptr<Access> access;
    Request* request = nullptr;
    try {
      access = std::make_shared<Access>(file_, form, offset, memory, std::move(conversion));
      if (!blocks) request = &collectives.collectives.start(collectives.comm, perform, access);
    } catch (...) {
      collectives.collectives.decline(collectives.comm,
                                      blocks ? coll::Form::blocking : coll::Form::nonblocking,
                                      Fault::of_current_exception());
      throw;
    }
    blocks ? collectives.run(perform, access) : wait_for(*request);
    return access->bytes_moved();
  }

 private:
  void wait_for(Request& request) {
    const auto release = [this](Request* done) { process_.engine.release(*done); };
    const std::unique_ptr<Request, decltype(release)> held(&request, release);
    process_.wait_until([&] { return request.done(); }, [] { return coll::WaitCause{}; });
    if (request.status.error != ErrorClass::success)
      throw Error(request.status.error, std::string(coll::Collectives::failure_of(request)));
  }

  rma::SimProcess& process_;
  FileServices services_;
  std::shared_ptr<File> file_;
};

}  // namespace plait::io
