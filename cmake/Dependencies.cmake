# Libraries that every build needs. Optional ones are looked up where they are used.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.1)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
