# Toolchain file for Debian's cross compilers, with qemu-user to run the tests. PLAIT_TRIPLET names the target,
# and scripts/unpack-libraries puts its libraries in PLAIT_TARGET_LIBRARIES.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PLAIT_TRIPLET PLAIT_TARGET_LIBRARIES CMAKE_SYSTEM_PROCESSOR)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${PLAIT_TRIPLET}-gcc)
set(CMAKE_CXX_COMPILER ${PLAIT_TRIPLET}-g++)
# g++ notes each function whose way of passing arguments changed in some old version of g++.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)

set(libraries ${PLAIT_TARGET_LIBRARIES})
set(CMAKE_FIND_ROOT_PATH ${libraries})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${libraries})
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/usr/lib/${PLAIT_TRIPLET}/pkgconfig)
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${libraries}/usr/include ${libraries}/usr/include/${PLAIT_TRIPLET})
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${libraries}/usr/lib/${PLAIT_TRIPLET})

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${PLAIT_TRIPLET})
