// MPI_T: its start and end, and its enumerations, categories and events.
#include "api/lifetime.hpp"
#include "api/thread_levels.hpp"
#include "api/tool_entry.hpp"

namespace plait::api {
namespace {

constexpr std::string_view switch_positions[] = {"off", "on"};

struct Category {
  std::string_view name;
  std::string_view description;
};
enum : std::uint8_t { settings_category, queues_category, rails_category };
constexpr Category categories[] = {
    {"settings", "The PLAIT_* settings of this process."},
    {"queues", "Messages and requests that wait to be matched, those of collectives included."},
    {"rails", "What the paths to other ranks have carried: in all, and for each transport and device."}};

std::vector<int> control_variables_in(int category) {
  item_at(categories, category);
  std::vector<int> indices;
  for (int index = 0; category == settings_category && index < std::ssize(setting_table()); ++index)
    indices.push_back(index);
  return indices;
}

std::vector<int> performance_variables_in(int category) {
  item_at(categories, category);
  std::vector<int> indices;
  const auto& variables = tools().performance.list();
  for (int index = 0; index < std::ssize(variables); ++index) {
    if (category == (variables[index].is_of_rails() ? rails_category : queues_category))
      indices.push_back(index);
  }
  return indices;
}

void give_indices(const std::vector<int>& members, int length, int* indices) {
  const auto room = array_of(indices, non_negative(length, "len"), "indices");
  std::copy_n(members.begin(), std::min(members.size(), room.size()), room.begin());
}

int code_of_tool_exception() {
  try {
    throw;
  } catch (const ToolError& error) {
    return error.code;
  } catch (const std::bad_alloc&) {
    return MPI_T_ERR_MEMORY;
  } catch (const std::exception&) {
    return MPI_T_ERR_INVALID;
  }
}

// Plait has no events, so no index, name or handle names an event or a source.
int refuse_event(int error) {
  return tool_call([&] { throw ToolError(error); });
}
int refuse_event(int error, const auto&... /*arguments*/) { return refuse_event(error); }

int give_no_members(int* count) {
  return tool_call([&] { required(count, "num") = 0; });
}

int give_no_indices(int category, int length, int* indices) {
  return tool_call([&] {
    item_at(categories, category);
    give_indices({}, length, indices);
  });
}

}  // namespace

int tool_call(FunctionRef<void> body) try {
  const std::lock_guard lock(tool_interface.mutex);
  if (tool_interface.open == nullptr) return MPI_T_ERR_NOT_INITIALIZED;
  body();
  return MPI_SUCCESS;
} catch (const std::exception&) {
  return code_of_tool_exception();
}

void give_text(char* buffer, int* length, std::string_view text) {
  if (length == nullptr) return;
  *length = (buffer == nullptr || *length <= 0 ? int(text.size()) : copy_text(text, buffer, *length)) + 1;
}

MPI_T_enum switch_enumeration() {
  static char handle;
  return reinterpret_cast<MPI_T_enum>(&handle);
}

PLAIT_API(T_init_thread) try {
  int& result = api::required(provided, "provided");
  name_of_thread_level(required);
  const int level =
      required == MPI_THREAD_MULTIPLE && !admit_threads_of_tools() ? MPI_THREAD_SERIALIZED : required;
  const std::lock_guard lock(tool_interface.mutex);
  ToolInterface::Open*& open = tool_interface.open;
  if (open == nullptr) open = new ToolInterface::Open{level, PerformanceVariables(tool_interface.runtime)};
  ++open->initializations;
  result = open->thread_level = std::max(open->thread_level, level);
  return MPI_SUCCESS;
} catch (const std::exception&) {
  return code_of_tool_exception();
}

PLAIT_API(T_finalize) {
  return tool_call([] {
    if (--tools().initializations == 0) delete std::exchange(tool_interface.open, nullptr);
  });
}

// --- Enumerations

PLAIT_API(T_enum_get_info) {
  return tool_call([&] {
    if (enumtype != switch_enumeration()) throw ToolError(MPI_T_ERR_INVALID_HANDLE);
    give(num, std::ssize(switch_positions));
    give_text(name, name_len, "switch");
  });
}

PLAIT_API(T_enum_get_item) {
  return tool_call([&] {
    if (enumtype != switch_enumeration()) throw ToolError(MPI_T_ERR_INVALID_HANDLE);
    give_text(name, name_len, item_at(switch_positions, index));
    give(value, index);
  });
}

// --- Categories

PLAIT_API(T_category_get_num) {
  return tool_call([&] { required(num_cat, "num_cat") = std::ssize(categories); });
}

PLAIT_API(T_category_get_index) {
  return tool_call([&] {
    required(cat_index, "cat_index") = index_of_named(
        categories, [&](const Category& category) { return category.name == text_of(name, "name"); });
  });
}

PLAIT_API(T_category_get_info) {
  return tool_call([&] {
    const Category& category = item_at(categories, cat_index);
    give_text(name, name_len, category.name);
    give_text(desc, desc_len, category.description);
    give(num_cvars, int(control_variables_in(cat_index).size()));
    give(num_pvars, int(performance_variables_in(cat_index).size()));
    give(num_categories, 0);
  });
}

PLAIT_API(T_category_get_cvars) {
  return tool_call([&] { give_indices(control_variables_in(cat_index), len, indices); });
}

PLAIT_API(T_category_get_pvars) {
  return tool_call([&] { give_indices(performance_variables_in(cat_index), len, indices); });
}

PLAIT_API(T_category_get_categories) { return give_no_indices(cat_index, len, indices); }
PLAIT_API(T_category_get_events) { return give_no_indices(cat_index, len, indices); }

PLAIT_API(T_category_get_num_events) {
  return tool_call([&] {
    item_at(categories, cat_index);
    required(num_events, "num_events") = 0;
  });
}

// Variables are only ever added.
PLAIT_API(T_category_changed) {
  return tool_call(
      [&] { required(update_number, "update_number") = int(tools().performance.list().size()); });
}

// --- Events and their sources

PLAIT_API(T_event_get_num) { return give_no_members(num_events); }
PLAIT_API(T_source_get_num) { return give_no_members(num_sources); }
PLAIT_API(T_event_get_index) { return refuse_event(MPI_T_ERR_INVALID_NAME, name, event_index); }

PLAIT_API(T_event_get_info) {
  return refuse_event(MPI_T_ERR_INVALID_INDEX, event_index, name, name_len, verbosity, array_of_datatypes,
                      array_of_displacements, num_elements, enumtype, info, desc, desc_len, bind);
}
PLAIT_API(T_event_handle_alloc) {
  return refuse_event(MPI_T_ERR_INVALID_INDEX, event_index, obj_handle, info, event_registration);
}
PLAIT_API(T_source_get_info) {
  return refuse_event(MPI_T_ERR_INVALID_INDEX, source_index, name, name_len, desc, desc_len, ordering,
                      ticks_per_second, max_ticks, info);
}
PLAIT_API(T_source_get_timestamp) { return refuse_event(MPI_T_ERR_INVALID_INDEX, source_index, timestamp); }

PLAIT_API(T_event_handle_free) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_registration, user_data, free_cb_function);
}
PLAIT_API(T_event_handle_get_info) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_registration, info_used);
}
PLAIT_API(T_event_handle_set_info) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_registration, info);
}
PLAIT_API(T_event_register_callback) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_registration, cb_safety, info, user_data,
                      event_cb_function);
}
PLAIT_API(T_event_callback_get_info) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_registration, cb_safety, info_used);
}
PLAIT_API(T_event_callback_set_info) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_registration, cb_safety, info);
}
PLAIT_API(T_event_set_dropped_handler) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_registration, dropped_cb_function);
}
PLAIT_API(T_event_read) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_instance, element_index, buffer);
}
PLAIT_API(T_event_copy) { return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_instance, buffer); }
PLAIT_API(T_event_get_source) { return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_instance, source_index); }
PLAIT_API(T_event_get_timestamp) {
  return refuse_event(MPI_T_ERR_INVALID_HANDLE, event_instance, event_timestamp);
}

}  // namespace plait::api
