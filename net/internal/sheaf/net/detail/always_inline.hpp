#pragma once

/// For the few functions that the benchmarks showed a compiler to leave out of line at a cost.
#if defined(__GNUC__) || defined(__clang__)
#define SHEAF_ALWAYS_INLINE [[gnu::always_inline]]
#elif defined(_MSC_VER)
#define SHEAF_ALWAYS_INLINE [[msvc::forceinline]]
#else
#define SHEAF_ALWAYS_INLINE
#endif
