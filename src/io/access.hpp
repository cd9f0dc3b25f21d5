// One read or write of the program, in any of its forms.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "io/file.hpp"
#include "io/portion.hpp"

namespace plait::io {

// Between the program's data and another representation of it, one way.
struct Conversion {
  // The datatype with each predefined one as an opaque element, in its size in memory and in the file.
  LayoutPtr native;
  LayoutPtr stored;
  // Converts these elements of the program's buffer, to or from `stored` bytes.
  std::function<void(Bounds elements, std::byte* stored)> convert;
  bool is_programs_code = false;
};

enum class Pointer : std::uint8_t { none, individual, shared };

struct AccessForm {
  Direction direction;
  Pointer pointer;
  bool is_collective;
};

class Access {
 public:
  // `offset` counts only where there is no pointer. Throws, and changes nothing, if the file does not allow
  // it.
  Access(std::shared_ptr<File> file, AccessForm form, Count offset, const Buffer& memory,
         std::optional<Conversion> conversion);

  File& file() const { return *file_; }
  const AccessForm& form() const { return form_; }
  bool writes() const { return form_.direction == Direction::write; }
  // Of the program's data, even after a failure.
  Count bytes_moved() const;
  // Whether the pointer that it uses has moved past it.
  bool has_place() const { return has_place_; }
  bool awaits_other_ranks() const { return form_.is_collective && !is_atomic_; }
  // Null unless it waits for the file's keeper.
  const char* awaited_of_keeper() const { return awaited_of_keeper_; }

  friend coll::Task perform(coll::Call& call, const std::shared_ptr<Access>& access);
  friend coll::Call& call_of(Access& access) { return *access.call_; }

 private:
  class Underway;

  Count elements_in(Count stored_bytes) const { return *conversion_->stored->elements_in(stored_bytes); }
  Bounds next_portion();

  coll::Task run();
  coll::Task take_next_place();
  coll::Task take_place_in_order();
  coll::Task move_under_lock();
  coll::Task move(bool is_together);
  coll::Task convert(Bounds stored);

  std::shared_ptr<File> file_;
  AccessForm form_;
  // As they were at the call.
  View view_;
  std::uint64_t view_number_;
  Hints hints_;
  bool is_atomic_;

  Buffer memory_;
  LayoutPtr layout_;
  std::optional<Conversion> conversion_;
  Count bytes_;  // in the file
  Region in_file_;

  // Transfers use these, and may outlast a coroutine that throws.
  std::vector<Count> sizes_of_all_;
  Count start_of_all_ = 0;
  std::unique_ptr<std::byte[]> converted_;
  Count converted_bytes_ = 0;

  coll::Call* call_ = nullptr;
  bool has_place_ = form_.pointer != Pointer::shared;
  Count moved_ = 0;  // in the file
  Fault fault_;
  bool is_others_fault_ = false;
  const char* awaited_of_keeper_ = nullptr;
};

// For Collectives, in any form. A collective access runs on the file's communicator, and any other on one of
// this rank alone.
coll::Task perform(coll::Call& call, const std::shared_ptr<Access>& access);

}  // namespace plait::io
