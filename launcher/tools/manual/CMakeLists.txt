add_executable(write_manual write_manual.cpp markdown_tables.cpp)
target_link_libraries(write_manual PRIVATE plait_plan)
set_target_properties(write_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# manual_page(TEMPLATE FOLDER NAME [ALIAS...]): fills in a template, and installs it under each name.
function(manual_page template folder name)
  set(output ${PROJECT_BINARY_DIR}/${folder})
  file(MAKE_DIRECTORY ${output})
  add_custom_command(OUTPUT ${output}/${name}
                     COMMAND write_manual ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${output}/${name}
                     DEPENDS write_manual ${template})
  target_sources(manual PRIVATE ${output}/${name})
  install(FILES ${output}/${name} DESTINATION ${folder})
  install_aliases(${folder} ${name} ${ARGN})
endfunction()

add_custom_target(manual ALL)
list(TRANSFORM mpirun_aliases APPEND .1 OUTPUT_VARIABLE alias_pages)
manual_page(mpirun.1.in share/man/man1 mpirun.1 ${alias_pages})
list(TRANSFORM wrapper_names APPEND .1 OUTPUT_VARIABLE wrapper_pages)
manual_page(mpicc.1.in share/man/man1 ${wrapper_pages})
manual_page(plait-info.1.in share/man/man1 plait-info.1)
manual_page(plait-bench.1.in share/man/man1 plait-bench.1)
if(TARGET mpifort_abi)
  manual_page(plait-fortran-modules.1.in share/man/man1 plait-fortran-modules.1)
endif()
manual_page(mpirun.bash.in share/bash-completion/completions mpirun ${mpirun_aliases})

# This page is kept in the repository, so that it can be read there. A test fails when it is stale.
add_custom_target(migrating-page COMMAND write_manual ${CMAKE_CURRENT_SOURCE_DIR}/migrating.md.in
                                         ${PROJECT_SOURCE_DIR}/docs/migrating.md)
