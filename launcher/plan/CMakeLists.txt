find_package(nlohmann_json REQUIRED)
plait_layer(plait_plan USES plait_base PkgConfig::hwloc)
target_link_libraries(plait_plan PRIVATE nlohmann_json::nlohmann_json)
