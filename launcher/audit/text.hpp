#pragma once

#include <climits>
#include <string_view>

namespace plait::audit {

// A string that needs no allocator. What does not fit is cut off.
class Text {
 public:
  constexpr Text() = default;
  explicit Text(const auto&... parts) { assign(parts...); }

  void assign(const auto&... parts) {
    size_ = 0;
    (append(parts), ...);
  }

  std::string_view view() const { return {bytes_, size_}; }
  const char* c_str() const { return bytes_; }
  bool empty() const { return size_ == 0; }

 private:
  [[gnu::noinline]] void append(std::string_view part) {
    for (const char letter : part) {
      if (size_ + 1 < sizeof bytes_) bytes_[size_++] = letter;
    }
    bytes_[size_] = '\0';
  }
  void append(const Text& part) { append(part.view()); }
  void append(std::size_t number) {
    if (number >= 10) append(number / 10);
    append({&"0123456789"[number % 10], 1});
  }

  std::size_t size_ = 0;
  char bytes_[PATH_MAX] = {};
};

// These two stand in for substr(), which may throw. Without the `mark`, all of the text is before it.
inline std::string_view before(std::string_view text, std::string_view mark) {
  const std::size_t place = text.find(mark);
  return {text.data(), place == text.npos ? text.size() : place};
}

inline std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t place = text.find(mark);
  text.remove_prefix(place == text.npos ? text.size() : place + mark.size());
  return text;
}

}  // namespace plait::audit
