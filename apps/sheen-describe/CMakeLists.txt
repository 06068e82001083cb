add_executable(sheen-describe EXCLUDE_FROM_ALL completion.cpp main.cpp manual.cpp)
target_link_libraries(sheen-describe PRIVATE sheen_driver)
target_compile_definitions(sheen-describe PRIVATE SHEEN_VERSION="${PROJECT_VERSION}" SHEEN_SUMMARY="${PROJECT_DESCRIPTION}")

set(here ${CMAKE_CURRENT_BINARY_DIR})
set(outputs ${here}/sheen.1.gz ${here}/sheen ${here}/_sheen ${here}/sheen.fish)
add_custom_command(OUTPUT ${outputs} COMMAND sheen-describe ${here} COMMAND gzip -9nf ${here}/sheen.1
                   DEPENDS sheen-describe VERBATIM)
add_custom_target(sheen_descriptions ALL DEPENDS ${outputs})
add_dependencies(sheen_installed sheen_descriptions)

install(FILES ${here}/sheen.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/sheen DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${here}/_sheen DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${here}/sheen.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
