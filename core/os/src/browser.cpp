// Emscripten, which links everything into one program and has no UDP.

#include <sheaf/os/os.hpp>

namespace sheaf::os {

bool can_block() {
    return false;
}

std::optional<std::size_t> heap_bytes_in_use() {
    return std::nullopt;
}

void advise_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

std::string library_file_name(std::string_view name) {
    return "lib" + std::string(name) + ".a";
}

LibraryFile inspect_library(std::istream& /*file*/, std::uint64_t /*size*/) {
    return LibraryFile::other;
}

std::vector<std::filesystem::path> loaded_libraries() {
    return {};
}

void make_symbols_private(const std::filesystem::path& /*file*/) {}

// There is no such file, but `sheaf_add_module` embeds each module's content in the same folder.
std::filesystem::path program_file() {
    return "/program";
}

}  // namespace sheaf::os
