#include "api/objects/object.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "api/objects/process.hpp"
#include "base/fault.hpp"

namespace plait::api {
namespace {

constinit std::mutex table_mutex;

struct KindWords {
  ErrorClass error_class;
  const char* noun;
  const char* null_handle;
};

KindWords words_for(Kind kind) {
  switch (kind) {
    case Kind::comm:
      return {ErrorClass::comm, "a communicator", "MPI_COMM_NULL"};
    case Kind::datatype:
      return {ErrorClass::type, "a datatype", "MPI_DATATYPE_NULL"};
    case Kind::errhandler:
      return {ErrorClass::errhandler, "an error handler", "MPI_ERRHANDLER_NULL"};
    case Kind::group:
      return {ErrorClass::group, "a group", "MPI_GROUP_NULL"};
    case Kind::info:
      return {ErrorClass::info, "an info object", "MPI_INFO_NULL"};
    case Kind::keyval:
      return {ErrorClass::keyval, "an attribute key", "MPI_KEYVAL_INVALID"};
    case Kind::message:
      return {ErrorClass::request, "a matched message", "MPI_MESSAGE_NULL"};
    case Kind::op:
      return {ErrorClass::op, "an operation", "MPI_OP_NULL"};
    case Kind::request:
      return {ErrorClass::request, "a request", "MPI_REQUEST_NULL"};
    case Kind::window:
      return {ErrorClass::window, "a window", "MPI_WIN_NULL"};
    case Kind::file:
      return {ErrorClass::file, "an open file", "MPI_FILE_NULL"};
    case Kind::session:
      return {ErrorClass::session, "an open session", "MPI_SESSION_NULL"};
    default:
      return {ErrorClass::arg, "a handle", "a null handle"};
  }
}

}  // namespace

constinit std::array<HandleTable, kind_count> handle_tables;

struct HandleTable::Storage {
  // Outgrown arrays are kept, since another thread may still be reading one.
  std::vector<std::unique_ptr<std::atomic<Object*>[]>> arrays;
  std::vector<std::uint32_t> free_ids;
  std::vector<Object*> retired;  // only so that leak checkers find them
  std::uint32_t next_id = first_dynamic_id;
};

void HandleTable::add(Object* object) {
  const std::lock_guard lock(table_mutex);
  if (storage_ == nullptr) storage_ = new Storage;
  if (!storage_->free_ids.empty()) {
    place(storage_->free_ids.back(), object);
    storage_->free_ids.pop_back();
  } else if (storage_->next_id < id_limit) {
    place(storage_->next_id++, object);
  } else {
    delete object;
    fail(ErrorClass::no_mem, "{} handles of one kind are in use; free those that are no longer needed",
         id_limit);
  }
}

void HandleTable::predefine(std::uint32_t id, Object* object) {
  const std::lock_guard lock(table_mutex);
  if (storage_ == nullptr) storage_ = new Storage;
  object->retain();
  place(id, object);
}

void HandleTable::retire(std::uint32_t id) {
  const std::lock_guard lock(table_mutex);
  if (Object* object = slots_.load()[id].exchange(nullptr))
    unless_out_of_memory([&] { storage_->retired.push_back(object); });
}

void HandleTable::place(std::uint32_t id, Object* object) {
  if (const std::uint32_t old_size = size(); id >= old_size) {
    const std::uint32_t new_size = std::max(id + 1, old_size + old_size / 2);
    auto& grown = storage_->arrays.emplace_back(std::make_unique<std::atomic<Object*>[]>(new_size));
    for (std::uint32_t i = 0; i < old_size; ++i) grown[i].store(find(i), std::memory_order_relaxed);
    slots_ = grown.get();
    size_ = new_size;
  }
  object->table_ = this;
  object->id_ = id;
  slots_.load()[id] = object;
}

void HandleTable::remove(std::uint32_t id) {
  const std::lock_guard lock(table_mutex);
  slots_.load()[id] = nullptr;
  storage_->free_ids.push_back(id);
}

void Object::release() {
  if (references_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  table_->remove(id_);
  delete this;
}

void Object::add_handle() {
  if (is_predefined()) return;
  ++handles_;
  retain();
}

bool Object::drop_handle() {
  if (is_predefined()) return true;
  if (handles_ == 0) return false;
  --handles_;
  release();
  return true;
}

const char* plural_of(Kind kind) {
  if (kind == Kind::file) return "files";
  if (kind == Kind::session) return "sessions";
  return kind == Kind::comm ? "communicators" : kind == Kind::window ? "windows" : "datatypes";
}

void refuse_handle(Kind kind, const char* argument, bool is_null) {
  const KindWords words = words_for(kind);
  if (is_null)
    fail(words.error_class, "{} is {}, where {} is needed", argument, words.null_handle, words.noun);
  if (kind == Kind::comm && process.phase != Phase::running) {
    fail(words.error_class,
         "{} is not a communicator now. MPI_COMM_WORLD and MPI_COMM_SELF exist only from MPI_Init to "
         "MPI_Finalize, and a session makes its own with MPI_Comm_create_from_group; any other was freed "
         "already, "
         "or never set",
         argument);
  }
  fail(words.error_class, "{} is not {}: it was freed already, or never set", argument, words.noun);
}

}  // namespace plait::api
