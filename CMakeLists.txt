# The developer's build: unit tests, fuzzers, benchmarks and compile_commands.json.
# The Makefile builds the extension that gets installed.
cmake_minimum_required(VERSION 3.20)
project(connotation LANGUAGES CXX)

option(CONNOTATION_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CONNOTATION_FUZZ "Link the fuzzers with libFuzzer (needs Clang)" OFF)
option(CONNOTATION_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The same semantics as the Makefile, which gets the last two options from PGXS.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-strict-aliasing -fwrapv)
if(CONNOTATION_WERROR)
  add_compile_options(-Werror)
endif()
if(CONNOTATION_SANITIZE OR CONNOTATION_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g1 -UNDEBUG)
  add_compile_definitions(_GLIBCXX_ASSERTIONS CONNOTATION_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# With CMAKE_UNITY_BUILD, compiles each component as one translation unit, as the Makefile does.
function(group_by_component target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    string(REGEX REPLACE "^[a-z]+/[a-z]+/([a-z]+).*" "\\1" component ${path})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${component})
  endforeach()
endfunction()

find_package(ICU 62 REQUIRED COMPONENTS uc i18n)

file(GLOB starter_files CONFIGURE_DEPENDS data/starter/*.tsv)
add_custom_command(OUTPUT starter.inc
                   COMMAND sh ${PROJECT_SOURCE_DIR}/scripts/embed-corpus starter.inc ${starter_files}
                   DEPENDS scripts/embed-corpus ${starter_files} VERBATIM)
foreach(table IN ITEMS emoji_shortcodes html_entities)
  set(table_file ${PROJECT_SOURCE_DIR}/data/preprocess/${table}.tsv)
  add_custom_command(OUTPUT ${table}.inc
                     COMMAND sh ${PROJECT_SOURCE_DIR}/scripts/embed-corpus ${table}.inc ${table_file}
                     DEPENDS scripts/embed-corpus ${table_file} VERBATIM)
endforeach()
# Every embedded file. scripts/lint builds this target before it runs clang-tidy.
add_custom_target(starter DEPENDS starter.inc emoji_shortcodes.inc html_entities.inc)

# PostgreSQL's headers are not on this library's include path, which keeps them out of it.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/core/*.cpp)
add_library(connotation_core STATIC ${core_sources})
add_dependencies(connotation_core starter)
group_by_component(connotation_core)
target_include_directories(connotation_core PUBLIC src)
target_include_directories(connotation_core SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(connotation_core PUBLIC ICU::i18n ICU::uc)

find_program(PG_CONFIG NAMES $ENV{PG_CONFIG} pg_config)
file(GLOB_RECURSE extension_sources CONFIGURE_DEPENDS src/extension/*.cpp)
if(PG_CONFIG)
  execute_process(COMMAND ${PG_CONFIG} --includedir-server OUTPUT_VARIABLE server_headers
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  add_library(connotation_extension OBJECT ${extension_sources})
  target_include_directories(connotation_extension SYSTEM PRIVATE ${server_headers})
  target_link_libraries(connotation_extension PRIVATE connotation_core)
  group_by_component(connotation_extension)
endif()

enable_testing()
find_package(GTest)
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS test/unit/*.cpp)
if(GTest_FOUND)
  add_executable(unit_tests ${unit_sources})
  group_by_component(unit_tests)
  target_include_directories(unit_tests PRIVATE test)
  target_link_libraries(unit_tests PRIVATE connotation_core GTest::gmock GTest::gtest_main)
  # Tests take little time to run and much to optimise.
  target_compile_options(unit_tests PRIVATE -O0)
  # The linker keeps the first copy of an inline function, which should be the optimized one.
  target_link_options(unit_tests PRIVATE
                      "LINKER:--whole-archive,$<TARGET_FILE:connotation_core>,--no-whole-archive")
  include(GoogleTest)
  gtest_discover_tests(unit_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_TIMEOUT 60)
endif()

# Without libFuzzer the fuzzers are still compiled, so that they cannot rot.
add_custom_target(fuzzers)
if(CONNOTATION_FUZZ)
  target_compile_options(connotation_core PRIVATE -fsanitize=fuzzer-no-link)
endif()
file(GLOB fuzz_sources CONFIGURE_DEPENDS test/fuzz/*_fuzz.cpp)
foreach(source IN LISTS fuzz_sources)
  cmake_path(GET source STEM fuzzer)
  if(CONNOTATION_FUZZ)
    add_executable(${fuzzer} ${source})
    target_compile_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${fuzzer} OBJECT ${source})
  endif()
  target_include_directories(${fuzzer} PRIVATE test)
  target_link_libraries(${fuzzer} PRIVATE connotation_core)
  add_dependencies(fuzzers ${fuzzer})
endforeach()

find_package(benchmark QUIET)
file(GLOB benchmark_sources CONFIGURE_DEPENDS bench/micro/*.cpp)
if(benchmark_FOUND)
  add_executable(micro_benchmarks ${benchmark_sources})
  target_link_libraries(micro_benchmarks PRIVATE connotation_core benchmark::benchmark_main)
endif()

find_library(FASTTEXT_LIBRARY fasttext)
if(FASTTEXT_LIBRARY)
  find_package(Threads REQUIRED)
  add_executable(fasttext_timer bench/fasttext_timer.cpp)
  target_link_libraries(fasttext_timer PRIVATE ${FASTTEXT_LIBRARY} ICU::uc Threads::Threads)
endif()
