# These two files need none of the window, which would take minutes to build.
add_executable(fuzz_serve fuzz_serve.cpp ${PROJECT_SOURCE_DIR}/app/serve/gate.cpp ${PROJECT_SOURCE_DIR}/app/serve/messages.cpp)
inkvis_configure(fuzz_serve)
target_compile_options(fuzz_serve PRIVATE -fsanitize=fuzzer-no-link)
target_link_options(fuzz_serve PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_serve PRIVATE inkvis_base)
add_dependencies(fuzzers fuzz_serve)
