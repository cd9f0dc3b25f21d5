#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace plait::api {

enum class Kind : std::uint8_t {
  comm,
  datatype,
  errhandler,
  group,
  info,
  keyval,
  message,
  op,
  request,
  file,
  session,
  window
};
inline constexpr std::size_t kind_count = std::size_t(Kind::window) + 1;

// A binary interface gives its predefined handles, the null ones included, ids below this.
inline constexpr std::uint32_t first_dynamic_id = 1024;
// Ids stay below this, which leaves an interface the upper bits of an int.
inline constexpr std::uint32_t id_limit = 1U << 26;

class HandleTable;

// What a handle names. It lives, and its id stays valid, while the program holds a handle or the library a
// Ref. Any thread may take and drop either.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  virtual ~Object() = default;

  std::uint32_t id() const { return id_; }
  bool is_predefined() const { return id_ < first_dynamic_id; }

  bool is_shared() const { return references_.load(std::memory_order_relaxed) > 1; }
  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release();

  // The program gets, or frees, a handle. Freeing one that it does not hold gives false.
  void add_handle();
  bool drop_handle();

 private:
  friend class HandleTable;

  HandleTable* table_ = nullptr;
  std::uint32_t id_ = 0;
  std::atomic<int> references_ = 0;
  std::atomic<int> handles_ = 0;
};

template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T& object) : object_(&object) { object_->retain(); }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  T* get() const { return static_cast<T*>(object_); }
  T& operator*() const { return *get(); }
  T* operator->() const { return get(); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  Object* object_ = nullptr;
};

// The objects of one kind, by id. Looking one up takes no lock. A table is never destroyed, since a program
// may call MPI from its exit handlers.
class HandleTable {
 public:
  Object* find(std::uint32_t id) const {
    if (id >= size()) return nullptr;
    return slots_.load(std::memory_order_acquire)[id].load(std::memory_order_relaxed);
  }
  std::uint32_t size() const { return size_.load(std::memory_order_acquire); }

  // Both take ownership.
  void add(Object* object);
  void predefine(std::uint32_t id, Object* object);
  // The id names nothing from now on. Its object, if any, lives on.
  void retire(std::uint32_t id);

 private:
  friend class Object;
  struct Storage;

  void place(std::uint32_t id, Object* object);
  void remove(std::uint32_t id);

  std::atomic<std::uint32_t> size_ = 0;
  std::atomic<std::atomic<Object*>*> slots_ = nullptr;
  Storage* storage_ = nullptr;
};

[[gnu::visibility("hidden")]] extern constinit std::array<HandleTable, kind_count> handle_tables;

inline HandleTable& table_of(Kind kind) { return handle_tables[std::size_t(kind)]; }

// In what follows, T derives from Object and has `static constexpr Kind kind`.

template <class T>
T* find_object(std::uint32_t id) {
  return static_cast<T*>(table_of(T::kind).find(id));
}

template <class T, class Action>
void for_each_object(const Action& action) {
  for (std::uint32_t id = 0; id < table_of(T::kind).size(); ++id) {
    if (T* object = find_object<T>(id)) action(*object);
  }
}

template <class T, class... Args>
Ref<T> make_object(Args&&... args) {
  T* object = new T(std::forward<Args>(args)...);
  table_of(T::kind).add(object);
  return Ref<T>(*object);
}

// Such as "communicators", for the kinds that have attributes or error handlers.
const char* plural_of(Kind kind);

// Says that `argument` is a null handle, or one that names nothing, with the error class of its kind.
[[noreturn, gnu::cold]] void refuse_handle(Kind kind, const char* argument, bool is_null);

}  // namespace plait::api
