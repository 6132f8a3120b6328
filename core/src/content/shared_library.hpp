#pragma once

#include <sheaf/core/base/result.hpp>

#include <filesystem>
#include <string>
#include <string_view>

// Wrappers around the operating system's dynamic loader.
namespace sheaf::detail {

/// The name of the file that a library target of that name builds.
std::string library_file_name(std::string_view name);

/// Checks the ELF header without loading the file. The error does not include the file's name.
Result<void> check_library_file(const std::filesystem::path& file);

/// Loads the library permanently, and returns the address of one of its symbols.
Result<void*> load_library_symbol(const std::filesystem::path& file, const char* symbol);

/// The file of the library that holds this address; empty if it is in none. In a static build, the program's file.
std::filesystem::path library_holding(const void* address);

}  // namespace sheaf::detail
