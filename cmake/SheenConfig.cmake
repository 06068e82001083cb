include(${CMAKE_CURRENT_LIST_DIR}/SheenTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/SheenShaders.cmake)
