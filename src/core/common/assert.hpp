// Assertions of internal invariants. They are compiled in only with -DCONNOTATION_ASSERTIONS, which
// the sanitizer builds set, so they must not validate user input or stored data.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

namespace connotation {

// Does not use fprintf, which postgres.h redefines.
[[noreturn, gnu::noinline]] inline void fail_assertion(const char* condition, const char* file,
                                                       int line) {
  const std::string line_text = std::to_string(line);
  for (const char* text : {file, ":", line_text.c_str(), ": assertion failed: ", condition, "\n"}) {
    std::fputs(text, stderr);
  }
  std::abort();
}

}  // namespace connotation

#ifdef CONNOTATION_ASSERTIONS
#define CONNOTATION_ASSERT(condition) \
  ((condition) ? void() : ::connotation::fail_assertion(#condition, __FILE__, __LINE__))
#else
#define CONNOTATION_ASSERT(condition) static_cast<void>(false && (condition))
#endif
