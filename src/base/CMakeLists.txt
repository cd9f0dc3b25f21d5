plait_layer(plait_base USES fmt::fmt PkgConfig::sodium Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(plait_base PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}
                                             ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(plait_base PUBLIC PLAIT_VERSION="${PROJECT_VERSION}")
