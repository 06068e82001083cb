# The toolchain for 64-bit Windows, with Debian's MinGW-w64.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# The compiler's dependencies are only headers, so the host's serve. Links to them keep its C library out of reach.
set(host_headers ${CMAKE_BINARY_DIR}/host)
file(MAKE_DIRECTORY ${host_headers}/include)
foreach(folder fmt rapidjson spirv stb utf8 xxhash.h)
  file(CREATE_LINK /usr/include/${folder} ${host_headers}/include/${folder} SYMBOLIC)
endforeach()
set(CMAKE_PREFIX_PATH ${host_headers})
