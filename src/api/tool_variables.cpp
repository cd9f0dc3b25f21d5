// MPI_T: control variables and performance variables.
#include "api/tool_entry.hpp"

namespace plait::api {
namespace {

// A setting that is read before MPI starts may yet grow.
constexpr std::size_t least_room_for_text = 256;

MPI_Datatype datatype_of_control(const ControlValue& value) {
  if (std::holds_alternative<std::string>(value)) return MPI_CHAR;
  return std::holds_alternative<double>(value) ? MPI_DOUBLE : MPI_INT;
}

void store_control(const ControlValue& value, void* buffer, std::size_t count) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    if (text->size() >= count) throw ToolError(MPI_T_ERR_INVALID);
    copy_text(*text, static_cast<char*>(buffer), count);
  } else if (const double* seconds = std::get_if<double>(&value)) {
    *static_cast<double*>(buffer) = *seconds;
  } else {
    *static_cast<int*>(buffer) =
        std::holds_alternative<bool>(value) ? int{std::get<bool>(value)} : std::get<int>(value);
  }
}

int class_of_variable(const PerformanceVariable& variable) {
  using enum PerformanceVariable::Kind;
  if (variable.kind == level) return MPI_T_PVAR_CLASS_LEVEL;
  if (variable.kind == high_watermark) return MPI_T_PVAR_CLASS_HIGHWATERMARK;
  return variable.kind == counter ? MPI_T_PVAR_CLASS_COUNTER : MPI_T_PVAR_CLASS_AGGREGATE;
}

bool is_writable(const PerformanceVariable& variable) {
  return variable.kind != PerformanceVariable::Kind::level;
}

PerformanceSession& performance_session(MPI_T_pvar_session session) {
  return *place_of_handle(tools().performance.sessions, session, MPI_T_ERR_INVALID_SESSION);
}

PerformanceHandle& updated_handle(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  PerformanceHandle& found = *place_of_handle(performance_session(session), handle);
  tools().performance.update(found);
  return found;
}

PerformanceHandle& writable_handle(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  PerformanceHandle& found = updated_handle(session, handle);
  if (!is_writable(found.variable)) throw ToolError(MPI_T_ERR_PVAR_NO_WRITE);
  return found;
}

unsigned long long& value_in(void* buffer) {
  return required(static_cast<unsigned long long*>(buffer), "buf");
}

int set_running(MPI_T_pvar_session session, MPI_T_pvar_handle handle, bool is_running) {
  return tool_call([&] {
    if (handle != MPI_T_PVAR_ALL_HANDLES) {
      PerformanceHandle& one = updated_handle(session, handle);
      if (!one.variable.is_sum()) throw ToolError(MPI_T_ERR_PVAR_NO_STARTSTOP);
      one.is_running = is_running;
      return;
    }
    for (PerformanceHandle& each : performance_session(session)) {
      tools().performance.update(each);
      if (each.variable.is_sum()) each.is_running = is_running;
    }
  });
}

}  // namespace

// --- Control variables

PLAIT_API(T_cvar_get_num) {
  return tool_call([&] { required(num_cvar, "num_cvar") = int(setting_table().size()); });
}

PLAIT_API(T_cvar_get_index) {
  return tool_call([&] {
    required(cvar_index, "cvar_index") = index_of_named(
        setting_table(), [&](const SettingInfo& setting) { return setting.name == text_of(name, "name"); });
  });
}

PLAIT_API(T_cvar_get_info) {
  return tool_call([&] {
    const SettingInfo& setting = item_at(setting_table(), cvar_index);
    const ControlValue value = control_value(setting, Settings());
    give_text(name, name_len, setting.name);
    give_text(desc, desc_len, setting.help);
    give(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    give(datatype, datatype_of_control(value));
    give(enumtype, std::holds_alternative<bool>(value) ? switch_enumeration() : MPI_T_ENUM_NULL);
    give(bind, MPI_T_BIND_NO_OBJECT);
    give(scope, MPI_T_SCOPE_READONLY);
  });
}

PLAIT_API(T_cvar_handle_alloc) {
  ignore(obj_handle);
  return tool_call([&] {
    const SettingInfo& setting = item_at(setting_table(), cvar_index);
    const ControlValue value = control_value(setting, tool_interface.settings());
    const auto* text = std::get_if<std::string>(&value);
    const std::size_t elements = text != nullptr ? std::max(text->size() + 1, least_room_for_text) : 1;
    MPI_T_cvar_handle& result = required(handle, "handle");
    tools().control_handles.push_back({setting, elements});
    result = reinterpret_cast<MPI_T_cvar_handle>(&tools().control_handles.back());
    give(count, int(elements));
  });
}

PLAIT_API(T_cvar_handle_free) {
  return tool_call([&] {
    tools().control_handles.erase(place_of_handle(tools().control_handles, required(handle, "handle")));
    *handle = MPI_T_CVAR_HANDLE_NULL;
  });
}

PLAIT_API(T_cvar_read) {
  return tool_call([&] {
    const ControlHandle& control = *place_of_handle(tools().control_handles, handle);
    store_control(control_value(control.setting, tool_interface.settings()),
                  &required(static_cast<char*>(buf), "buf"), control.count);
  });
}

PLAIT_API(T_cvar_write) {
  ignore(buf);
  return tool_call([&] {
    place_of_handle(tools().control_handles, handle);
    throw ToolError(MPI_T_ERR_CVAR_SET_NEVER);
  });
}

// --- Performance variables

PLAIT_API(T_pvar_get_num) {
  return tool_call([&] { required(num_pvar, "num_pvar") = int(tools().performance.list().size()); });
}

PLAIT_API(T_pvar_get_index) {
  return tool_call([&] {
    required(pvar_index, "pvar_index") =
        index_of_named(tools().performance.list(), [&](const PerformanceVariable& variable) {
          return variable.name == text_of(name, "name") && class_of_variable(variable) == var_class;
        });
  });
}

PLAIT_API(T_pvar_get_info) {
  return tool_call([&] {
    const PerformanceVariable& variable = item_at(tools().performance.list(), pvar_index);
    give_text(name, name_len, variable.name);
    give_text(desc, desc_len, variable.description);
    give(verbosity, variable.device.empty() ? MPI_T_VERBOSITY_USER_BASIC : MPI_T_VERBOSITY_USER_DETAIL);
    give(var_class, class_of_variable(variable));
    give(datatype, MPI_UNSIGNED_LONG_LONG);
    give(enumtype, MPI_T_ENUM_NULL);
    give(bind, MPI_T_BIND_NO_OBJECT);
    give(readonly, !is_writable(variable));
    give(continuous, !variable.is_sum());
    give(atomic, is_writable(variable));
  });
}

PLAIT_API(T_pvar_session_create) {
  return tool_call([&] {
    MPI_T_pvar_session& result = required(session, "session");
    result = reinterpret_cast<MPI_T_pvar_session>(&tools().performance.sessions.emplace_back());
  });
}

PLAIT_API(T_pvar_session_free) {
  return tool_call([&] {
    auto& sessions = tools().performance.sessions;
    sessions.erase(place_of_handle(sessions, required(session, "session"), MPI_T_ERR_INVALID_SESSION));
    *session = MPI_T_PVAR_SESSION_NULL;
  });
}

PLAIT_API(T_pvar_handle_alloc) {
  ignore(obj_handle);
  return tool_call([&] {
    PerformanceSession& owner = performance_session(session);
    const PerformanceVariable& variable = item_at(tools().performance.list(), pvar_index);
    MPI_T_pvar_handle& result = required(handle, "handle");
    result = reinterpret_cast<MPI_T_pvar_handle>(&tools().performance.open(owner, variable));
    give(count, 1);
  });
}

PLAIT_API(T_pvar_handle_free) {
  return tool_call([&] {
    PerformanceSession& owner = performance_session(session);
    owner.erase(place_of_handle(owner, required(handle, "handle")));
    *handle = MPI_T_PVAR_HANDLE_NULL;
  });
}

PLAIT_API(T_pvar_start) { return set_running(session, handle, true); }
PLAIT_API(T_pvar_stop) { return set_running(session, handle, false); }

PLAIT_API(T_pvar_read) {
  return tool_call([&] { value_in(buf) = updated_handle(session, handle).value; });
}

PLAIT_API(T_pvar_write) {
  return tool_call([&] {
    writable_handle(session, handle).value = required(static_cast<const unsigned long long*>(buf), "buf");
  });
}

PLAIT_API(T_pvar_reset) {
  return tool_call([&] {
    if (handle != MPI_T_PVAR_ALL_HANDLES) return writable_handle(session, handle).reset();
    for (PerformanceHandle& each : performance_session(session)) {
      tools().performance.update(each);
      each.reset();
    }
  });
}

PLAIT_API(T_pvar_readreset) {
  return tool_call([&] {
    PerformanceHandle& found = writable_handle(session, handle);
    value_in(buf) = found.value;
    found.reset();
  });
}

}  // namespace plait::api
