# The loader runs this inside any program, before libc or a sanitizer has started, so it needs no library. Only
# optimised code is free of calls into libstdc++.
add_library(plait_audit MODULE audit.cpp direct_calls.cpp process.cpp static_tls.cpp string_functions.c)
target_include_directories(plait_audit PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_options(plait_audit PRIVATE -O2 -fno-builtin -fno-exceptions -fno-sanitize=all -fno-stack-protector
                                           -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(plait_audit PRIVATE -nostartfiles -fno-sanitize=all LINKER:--as-needed,--no-undefined,-z,now)
set_target_properties(plait_audit PROPERTIES PREFIX "" OUTPUT_NAME audit INSTALL_RPATH ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/plait)
install(TARGETS plait_audit LIBRARY DESTINATION lib/plait)

configure_file(audit.supp ${PROJECT_BINARY_DIR}/lib/plait/audit.supp COPYONLY)
install(FILES audit.supp DESTINATION lib/plait)
