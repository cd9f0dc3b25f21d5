file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(plait_insight STATIC ${sources})
target_link_libraries(plait_insight PUBLIC plait_collectives)

add_subdirectory(inspect)
