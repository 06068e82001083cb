# What CPack makes of the installed files.
set(CPACK_PACKAGE_CONTACT "The Sheen project")
set(CPACK_PACKAGE_VENDOR Sheen)
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
string(TOLOWER ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(APPLE)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR TGZ DEB)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Sheen takes dxc's options and library calls, and writes signed DXIL or SPIR-V.
It also runs shaders, on the CPU or on Vulkan.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(SHEEN_RUN)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libsleef3) # It is opened at run time, which dpkg-shlibdeps cannot see.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mesa-vulkan-drivers | vulkan-icd")
endif()
include(CPack)
