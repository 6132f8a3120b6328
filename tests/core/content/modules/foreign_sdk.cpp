// A module of another SDK version: it needs a symbol that this one lacks, and it must never run.

#include <cstdlib>

extern "C" const char sheaf_module_stamp[] = "Sheaf module for SDK 99.0.0";  // NOLINT(modernize-avoid-c-arrays)

// A DLL cannot be linked with a symbol missing.
#ifndef _WIN32
extern "C" void sheaf_function_of_the_future();

extern "C" void sheaf_module_entry(void* /*definition*/) {
    sheaf_function_of_the_future();
}
#endif

namespace {

[[maybe_unused]] const bool runs_on_load = (std::abort(), true);

}  // namespace
