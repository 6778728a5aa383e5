// Stops the build on a platform that the code or the storage format does not support.
#include <unicode/uvernum.h>

#include "core/common/hash.hpp"

static_assert(XXH_VERSION_NUMBER >= 800,
              "xxHash 0.8.0 or later is required: earlier versions of XXH3 give other hashes, "
              "which would make stored models unreadable");
static_assert(U_ICU_VERSION_MAJOR_NUM >= 62, "ICU 62 or later is required");
static_assert(sizeof(void*) == 8, "a 64-bit platform is required");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a little-endian platform is required");
