// Linked into the tests that run under ThreadSanitizer.
#include <tbb/global_control.h>

/// ThreadSanitizer cannot see how the system's TBB hands work to its pool, so each of our threads does its own.
static const tbb::global_control kNoPool(tbb::global_control::max_allowed_parallelism, 1);

/// Nor how TBB decides which thread frees an arena. This hides only the library's own calls to malloc and the like.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __tsan_default_suppressions() { return "called_from_lib:libtbb.so\n"; }
