#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace plait {

// An error as a value, for code that must not throw. If there is no memory for its message, it says that.
class Fault {
 public:
  // No fault.
  Fault() = default;

  // `describe` makes the message.
  template <std::invocable Describe>
  Fault(ErrorClass error_class, const Describe& describe) noexcept : class_(error_class) {
    try {
      message_ = std::make_shared<const std::string>(describe());
    } catch (const std::bad_alloc&) {
      fixed_message_ = no_memory;
    } catch (...) {
      fixed_message_ = "an operation failed, and so did the attempt to describe why";
    }
  }

  // `message` is a literal.
  Fault(ErrorClass error_class, const char* message) noexcept
      : class_(error_class), fixed_message_(message) {}

  static Fault out_of_memory() noexcept { return {ErrorClass::no_mem, no_memory}; }
  // For use in a catch block.
  static Fault of_current_exception() noexcept;

  explicit operator bool() const { return class_ != ErrorClass::success; }
  ErrorClass error_class() const { return class_; }
  std::string_view message() const { return message_ ? std::string_view(*message_) : fixed_message_; }

 private:
  static constexpr const char* no_memory = "this process is out of memory; free some, or check `ulimit -v`";

  ErrorClass class_ = ErrorClass::success;
  const char* fixed_message_ = "";
  std::shared_ptr<const std::string> message_;
};

// For a warning or a report, whose loss is better than an error in the call that happens to make it.
template <class Step>
void unless_out_of_memory(const Step& step) noexcept {
  try {
    step();
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace plait
