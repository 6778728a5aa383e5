// The boundary between C++ exceptions and PostgreSQL errors.
//
// PostgreSQL raises an error with siglongjmp, which skips C++ destructors, and a C++ exception must
// not unwind through PostgreSQL's C frames. Two wrappers translate between the mechanisms:
//
//   pg::call   wraps C++ calling PostgreSQL. It runs its body under PG_TRY, copies the ErrorData
//              of an error, and throws it as a PostgresError.
//   pg::enter  wraps PostgreSQL calling C++. It catches every exception, converts it to ErrorData,
//              and calls ReThrowError after the stack has unwound.
//
// An error therefore reaches the client with all its fields, including the SQLSTATE, however often
// it crosses the boundary. Comments in this directory use "raise" for a PostgreSQL error and
// "throw" for a C++ exception. A function that may raise must run inside pg::call.
//
// pg::call starts no subtransaction, so a PostgresError is not recoverable: only the abort that
// follows pg::enter restores a consistent state. For that reason, destructors release PostgreSQL
// resources through ScopeSuccess.
#pragma once

#include <exception>
#include <type_traits>
#include <utility>

#include "core/common/error.hpp"

#include "extension/pg/postgres.hpp"

namespace connotation::pg {

// A PostgreSQL error in transit through C++ frames. The transaction is unusable until
// pg::enter raises `error` again, so only shared_area.cpp, which cleans up itself, may catch it.
struct PostgresError {
  ErrorData* error;
};

namespace detail {

// Calls body(argument), and throws PostgresError if it raises.
void run_guarded(void (*body)(void*), void* argument);

// Converts the exception being handled to ErrorData. Neither throws nor raises.
ErrorData* translate_current_exception() noexcept;

[[noreturn]] void rethrow_error(ErrorData* error);

}  // namespace detail

// Returns body(), and throws PostgresError if it raises. `body` must not throw, and must not own an
// object with a non-trivial destructor.
template <typename Body>
auto call(Body&& body) {
  using Result = decltype(body());
  if constexpr (std::is_void_v<Result>) {
    detail::run_guarded(
        [](void* closure) { (*static_cast<std::remove_reference_t<Body>*>(closure))(); }, &body);
  } else {
    Result result{};
    call([&] { result = body(); });
    return result;
  }
}

// Returns body(), and raises a PostgreSQL error if it throws. The error is raised outside the catch
// block, so that the exception object is destroyed first.
template <typename Body>
auto enter(Body&& body) {
  ErrorData* error = nullptr;
  try {
    return body();
  } catch (...) {
    error = detail::translate_current_exception();
  }
  detail::rethrow_error(error);
}

// Calls `release` when a scope exits normally. During stack unwinding it does nothing: PostgreSQL
// must not be called before the transaction aborts, and the abort releases the resource.
template <typename Release>
class ScopeSuccess {
 public:
  explicit ScopeSuccess(Release release) : release_(std::move(release)) {}
  ScopeSuccess(const ScopeSuccess&) = delete;
  ScopeSuccess& operator=(const ScopeSuccess&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): it throws only if no exception is in flight
  ~ScopeSuccess() noexcept(false) {
    if (std::uncaught_exceptions() == 0) {
      call(release_);
    }
  }

 private:
  Release release_;
};

// Adds `message` as a CONTEXT line to the errors that PostgreSQL raises within a scope.
class ErrorContext {
 public:
  explicit ErrorContext(const std::string& message);
  ErrorContext(const ErrorContext&) = delete;
  ErrorContext& operator=(const ErrorContext&) = delete;
  ~ErrorContext() { error_context_stack = callback_.previous; }

 private:
  ErrorContextCallback callback_;
};

// Reports a message at `level`, which must be below ERROR. `message` and `hint` are UTF-8.
void report_message(int level, int sqlstate, const std::string& message,
                    const std::string& hint = {}, SourceLocation location = {});

// Reports a caught `error` as a warning.
void report_as_warning(const Error& error);

// Makes check_interrupt process query cancellation and timeouts.
void install_interrupt_check();

}  // namespace connotation::pg
